//! A C# endpoint from an empty folder, with the real `dotnet` and ASP.NET Core.

use super::super::kit::prompt;
use super::*;
use crate::stacks::dotnet::{NO_FEEDS, project_file, test_project_file, with_dotnet};

const WISH: &str = "I want to create a new application in C# that hosts a single endpoint. \
    That endpoint should take a list of numbers and return their sum.";

const ENDPOINT_TESTS: &str = r#"using System.Net;
using System.Net.Http.Json;
using Xunit;

public class SumEndpointTest
{
    static async Task<HttpResponseMessage> Post(int[] numbers)
    {
        await using var app = SumApi.Create(["--urls", "http://127.0.0.1:0"]);
        await app.StartAsync();
        using var client = new HttpClient();
        return await client.PostAsJsonAsync($"{app.Urls.Single()}/sum", numbers);
    }

    [Fact]
    public async Task Sums()
    {
        var response = await Post([1, 2, 39]);
        Assert.Equal("42", await response.Content.ReadAsStringAsync());
    }

    [Fact]
    public async Task RefusesNothing()
    {
        var response = await Post([]);
        Assert.Equal(HttpStatusCode.BadRequest, response.StatusCode);
    }
}
"#;
const ENDPOINT: &str = r#"var app = WebApplication.CreateBuilder(args).Build();
        app.MapPost("/sum", (int[] numbers) => numbers.Length == 0 ? Results.BadRequest() : Results.Ok(numbers.Sum()));
        return app;"#;

fn api(body: &str) -> String {
    format!(
        "public static class SumApi\n{{\n    public static WebApplication Create(string[] args)\n    \
         {{\n        {body}\n    }}\n}}\n"
    )
}

#[test]
fn a_sum_endpoint_grows_from_an_empty_folder() {
    require_all!("dotnet");
    let item =
        |number: u32, text: &str| json!({"number": number, "text": text, "class": "MISSING"});
    let items = [item(1, "POST /sum returns the sum"), item(2, "An empty list is refused")];
    let writer = |source: &str| {
        let files = [
            NO_FEEDS,
            ("SumEndpoint/SumEndpoint.csproj", &project_file("Microsoft.NET.Sdk.Web")),
            ("SumEndpoint/Program.cs", "SumApi.Create(args).Run();\n"),
            ("SumEndpoint/SumApi.cs", source),
            ("SumEndpoint.Tests/SumEndpoint.Tests.csproj", &test_project_file("SumEndpoint")),
            ("SumEndpoint.Tests/SumEndpointTest.cs", ENDPOINT_TESTS),
        ];
        covering(&files, &["Sums", "RefusesNothing"])
    };
    let turns = [
        ("analyst", &*saying(json!({"items": items}))),
        ("test-writer", &writer("public static class SumApi;\n")),
        ("test-writer", &writer(&api("throw new NotImplementedException();"))),
        ("implementer", &(writing(&[("SumEndpoint/SumApi.cs", &api(ENDPOINT))]) + &saying("{}"))),
    ];
    let project = with_dotnet(Project::folder(&[]));
    story(&turns).play(&project, Driver::Command, &["tdd", WISH]).ends("success").sums_up(&[
        "New tests written: SumEndpoint.Tests/SumEndpointTest.cs",
        "2 tests went from red to green",
    ]);
    assert!(
        prompt(&project, "test-writer", 2).contains("does not contain a definition for 'Create'")
    );
}
