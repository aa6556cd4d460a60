namespace Xunit;

[AttributeUsage(AttributeTargets.Method)]
public class FactAttribute : Attribute
{
    public string Skip { get; set; }

    public string DisplayName { get; set; }
}

public class TheoryAttribute : FactAttribute;

[AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
public class InlineDataAttribute(params object[] values) : Attribute
{
    public object[] Values => values;
}

public static class Assert
{
    public static void Equal<T>(T expected, T actual)
    {
        if (!Equals(expected, actual))
        {
            throw new Exception($"Assert.Equal() Failure: Values differ\nExpected: {expected}\nActual:   {actual}");
        }
    }
}
