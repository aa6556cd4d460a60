//! The real `dotnet`, with the framework in `testdata/dotnet-tests` in place of xUnit.

use super::story::{Bug, Story};
use crate::harness::{Project, tools};

pub(crate) const NO_FEEDS: (&str, &str) =
    ("nuget.config", include_str!("../../../../../testdata/dotnet-tests/nuget.config"));

pub(crate) fn project_file(sdk: &str) -> String {
    format!(
        "<Project Sdk=\"{sdk}\">\n  <PropertyGroup>\n    <TargetFramework>net10.0</TargetFramework>\n    \
         <ImplicitUsings>enable</ImplicitUsings>\n  </PropertyGroup>\n</Project>\n"
    )
}

/// The project that tests `subject`, which lies beside it.
pub(crate) fn test_project_file(subject: &str) -> String {
    let rest = format!(
        "  <IsTestProject>true</IsTestProject>\n  </PropertyGroup>\n  \
         <ItemGroup><ProjectReference Include=\"..\\{subject}\\{subject}.csproj\" /></ItemGroup>\n  \
         <Import Project=\"$(STAND_IN)/StandIn.props\" />"
    );
    project_file("Microsoft.NET.Sdk").replace("</PropertyGroup>", &rest)
}

pub(crate) fn with_dotnet(project: Project) -> Project {
    project
        .with_env("STAND_IN", tools().join("dotnet-tests"))
        .with_env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false")
        // Such short runs gain nothing from compiling hot methods again.
        .with_env("DOTNET_TC_CallCounting", "0")
}

const SOLUTION: &str = r#"<Solution>
  <Project Path="Shop/Shop.csproj" />
  <Project Path="Shop.Tests/Shop.Tests.csproj" />
</Solution>
"#;
const SOURCE: &str = "\
namespace Shop;

public static class Cart
{
    public static int Total(int a, int b) => a + b;

    public static int Tax(int net) => net / 5;
}
";
const TESTS: &str = r#"using Xunit;

namespace Shop.Tests;

public class CartTests
{
    [Fact]
    public void Taxes_are_added() => Assert.Equal(5, Cart.Total(2, 3));

    [Theory(DisplayName = "a fifth, or | so")]
    [InlineData(10, 2)]
    public void Taxes(int net, int tax) => Assert.Equal(tax, Cart.Tax(net));
}
"#;

/// Nothing ignores `bin` and `obj`, so each check also shows that it leaves none.
#[test]
fn a_solution_tells_the_story() {
    require_all!("dotnet");
    let project = with_dotnet(Project::new(&[
        NO_FEEDS,
        ("Shop.slnx", SOLUTION),
        ("Shop/Shop.csproj", &project_file("Microsoft.NET.Sdk")),
        ("Shop/Cart.cs", SOURCE),
        ("Shop.Tests/Shop.Tests.csproj", &test_project_file("Shop")),
        ("Shop.Tests/CartTests.cs", TESTS),
    ]));
    // The story ends by running `dotnet test` as a person would, which must leave no server either.
    let project = project
        .with_env("MSBUILDDISABLENODEREUSE", "1")
        .with_env("UseSharedCompilation", "false")
        .with_env("DOTNET_CLI_TELEMETRY_OPTOUT", "1")
        .with_env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "true");
    let story = Story {
        old: Bug {
            edit: ("Shop/Cart.cs", "a + b", "a * b"),
            breaks: "Shop.Tests.CartTests.Taxes_are_added",
        },
        new: Bug {
            edit: ("Shop/Cart.cs", "net / 5", "net / 2"),
            breaks: "Shop.Tests.CartTests.a fifth, or | so(net: 10, tax: 2)",
        },
        skip: ("Shop.Tests/CartTests.cs", "[Theory(", "[Theory(Skip = \"later\", "),
    };
    story.tell(&project).says("package coverlet.collector");
}
