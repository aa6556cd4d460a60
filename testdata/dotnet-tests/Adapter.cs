using System.Reflection;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
using Xunit;

namespace StandIn;

/// <summary>Finds, names and filters tests as xUnit's adapter does.</summary>
[FileExtension(".dll"), DefaultExecutorUri(Executor), ExtensionUri(Executor)]
public class Adapter : ITestDiscoverer, ITestExecutor
{
    const string Executor = "executor://stand-in";

    record Row(TestCase Case, MethodInfo Method, object[] Values, string Skip);

    public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger logger, ITestCaseDiscoverySink sink)
    {
        foreach (var row in sources.SelectMany(Rows))
        {
            sink.SendTestCase(row.Case);
        }
    }

    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle)
    {
        var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
        foreach (var row in sources.SelectMany(Rows))
        {
            if (filter?.MatchTestCase(row.Case, _ => row.Case.FullyQualifiedName) ?? true)
            {
                handle.RecordResult(Run(row));
            }
        }
    }

    public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) =>
        throw new NotSupportedException("only editors choose tests one by one");

    public void Cancel() => Environment.Exit(1);

    static IEnumerable<Row> Rows(string source) =>
        from type in Assembly.LoadFrom(source).GetExportedTypes()
        from method in type.GetMethods()
        let fact = method.GetCustomAttribute<FactAttribute>()
        where fact != null
        from values in method.GetCustomAttributes<InlineDataAttribute>().Select(data => data.Values).DefaultIfEmpty([])
        let name = $"{type.FullName}.{method.Name}"
        let shown = (fact.DisplayName ?? name) + Arguments(method, values)
        let test = new TestCase(name, new Uri(Executor), source) { DisplayName = shown, Id = Guid.NewGuid() }
        select new Row(test, method, values, fact.Skip);

    static string Arguments(MethodInfo method, object[] values) =>
        values.Length == 0 ? "" : $"({string.Join(", ", method.GetParameters().Zip(values, (own, value) => $"{own.Name}: {value}"))})";

    static TestResult Run(Row row)
    {
        if (row.Skip != null)
        {
            return new(row.Case) { Outcome = TestOutcome.Skipped, ErrorMessage = row.Skip };
        }
        try
        {
            var instance = row.Method.IsStatic ? null : Activator.CreateInstance(row.Method.ReflectedType);
            var result = row.Method.Invoke(instance, BindingFlags.DoNotWrapExceptions, null, row.Values, null);
            (result as Task)?.GetAwaiter().GetResult();
            return new(row.Case) { Outcome = TestOutcome.Passed };
        }
        catch (Exception error)
        {
            var message = error.GetType() == typeof(Exception) ? error.Message : $"{error.GetType()} : {error.Message}";
            return new(row.Case) { Outcome = TestOutcome.Failed, ErrorMessage = message, ErrorStackTrace = error.StackTrace };
        }
    }
}
