use super::project;
use crate::imports::{Graph, Target, Timing};

/// `expected` has a line for each import: its line, its target, and its timing unless that is `Load`.
#[track_caller]
fn imports_are(files: &str, path: &str, expected: &str) {
    let files = project(files);
    let graph = Graph::new(&files);
    let found = graph.imports(path).unwrap().iter().map(|import| {
        let target = match &import.target {
            Target::Files(files) => files.join(" "),
            Target::Package(name) => format!("<{name}>"),
            Target::Unknown => "?".to_owned(),
        };
        match import.timing {
            Timing::Load => format!("{} {target}", import.line),
            timing => format!("{} {target} {timing:?}", import.line),
        }
    });
    assert_eq!(found.collect::<Vec<_>>(), expected.lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn python_names_lead_to_modules_and_never_come_from_strings() {
    let files = r#"
--- src/shop/__init__.py
--- src/shop/tax.py
--- src/shop/plugins/__init__.py
--- src/shop/plugins/vat.py
--- scripts/json.py
--- src/shop/cart.py
import json, shop.tax as t
from . import tax, VERSION
from os import system
"import shop.plugins"  # import shop.plugins
if typing.TYPE_CHECKING:
    from .plugins import *
else:
    from ._version import number
def load(name):
    importlib.import_module(f"shop.plugins.v{name}")
    importlib.import_module(name)
import shop
"#;
    let expected = "1 <json>
        1 src/shop/tax.py
        2 src/shop/tax.py
        2 src/shop/__init__.py
        3 <os.system>
        6 src/shop/plugins/__init__.py Types
        8 ?
        10 src/shop/plugins/vat.py Later
        11 ? Later
        12 src/shop/__init__.py Later";
    imports_are(files, "src/shop/cart.py", expected);
}

#[test]
fn python_prefers_the_importers_own_project() {
    let files = "
--- api/pyproject.toml
--- api/app/__init__.py
--- jobs/pyproject.toml
--- jobs/app/__init__.py
--- libs/money/pyproject.toml
--- libs/money/src/money/__init__.py
--- api/tests/helpers.py
--- api/tests/test_app.py
import app, money, helpers";
    let expected =
        "1 api/app/__init__.py\n1 libs/money/src/money/__init__.py\n1 api/tests/helpers.py";
    imports_are(files, "api/tests/test_app.py", expected);
}

const WEB: &str = r##"
--- tsconfig.base.json
{ // shared
  "compilerOptions": { "baseUrl": ".", "paths": { "@app/*": ["web/src/*"], }, } }
--- web/tsconfig.json
{ "extends": "../tsconfig.base" }
--- web/package.json
{ "name": "web", "imports": { "#tax": { "node": "./src/tax.ts" } } }
--- ui/package.json
{ "name": "@shop/ui", "exports": { ".": { "import": "./dist/index.js" }, "./*": "./dist/esm/*.js" } }
--- ui/src/index.ts
--- ui/src/button.tsx
--- web/src/tax.ts
--- web/src/types/index.ts
--- web/src/words/de.json
--- web/src/cart.ts
import { rate } from "./tax.js";
import { Price } from "@app/types";
import type { Props } from "@shop/ui/button";
export * from "@shop/ui";
import fs = require("node:fs");
const tax = require("#tax"); // require("./types")
const text = `import "./types"`;
export const load = (name): Price => [rate, fs, import(`./words/${name}.json`), import(name)];
--- web/src/Cart.vue
<!-- <script>import "./types"</script> -->
<template><Button /></template>
<script setup lang="ts" generic="T extends List<U>">
import Button from "@shop/ui/button";
</script>
"##;

#[test]
fn scripts_follow_aliases_workspaces_and_built_paths() {
    let expected = "1 web/src/tax.ts
        2 web/src/types/index.ts Types
        3 ui/src/button.tsx Types
        4 ui/src/index.ts
        5 <node:fs>
        6 web/src/tax.ts
        8 web/src/words/de.json Later
        8 ? Later";
    imports_are(WEB, "web/src/cart.ts", expected);
}

#[test]
fn a_component_imports_in_its_script_alone() {
    imports_are(WEB, "web/src/Cart.vue", "4 ui/src/button.tsx");
}

#[test]
fn rust_paths_follow_the_module_tree_and_the_workspace() {
    let files = r#"
--- Cargo.toml
[workspace.dependencies]
shop-money = { path = "money" }
--- money/Cargo.toml
[package]
name = "shop-money"
--- money/src/lib.rs
pub mod round;
--- money/src/round.rs
--- shop/Cargo.toml
[package]
name = "shop"
[dependencies]
shop-money.workspace = true
serde = "1"
--- shop/src/lib.rs
mod cart;
#[path = "storage/sql.rs"]
mod db;
mod web { pub mod routes; }
pub use db::Pool;
--- shop/src/storage/sql.rs
--- shop/src/web/routes.rs
--- shop/src/cart/line.rs
--- shop/src/cart/mod.rs
mod line;
use crate::{Pool, web::{self}};
use std::fs::File; // use crate::db;
#[derive(serde::Serialize)]
struct Cart(Vec<line::Line>);
fn total() { shop_money::round::up("crate::db::x"); Vec::new(); u8::MAX; }
fn show() { println!("{}", web::routes::home()); }
#[cfg(test)]
mod tests {
    use super::{super::db::*, total};
}
"#;
    let expected = "2 shop/src/storage/sql.rs
        2 shop/src/lib.rs
        3 <std::fs::File>
        4 <serde::Serialize>
        5 shop/src/cart/line.rs
        6 money/src/round.rs
        7 shop/src/web/routes.rs
        10 shop/src/storage/sql.rs Tests";
    imports_are(files, "shop/src/cart/mod.rs", expected);
}

#[test]
fn in_rust_an_imported_module_hides_a_crate_of_its_name() {
    let files = "
--- Cargo.toml
package.name = 'shop'
dependencies = { log = '1', anyhow = '1' }
--- src/lib.rs
mod cart;
mod log;
--- src/log.rs
--- src/cart.rs
use crate::log;
use crate::log::anyhow;
fn add() { log::write(); }
fn drop() { ::log::flush(); }
fn pay() -> anyhow::Result<()> {}
";
    let expected = "1 src/log.rs\n2 src/log.rs\n3 src/log.rs\n4 <log::flush>\n5 <anyhow::Result>";
    imports_are(files, "src/cart.rs", expected);
}

#[test]
fn a_go_import_is_a_package_without_its_tests_and_generators() {
    let files = r#"
--- svc/go.mod
module example.com/shop
--- svc/tax/rate.go
--- svc/tax/zone.go
--- svc/tax/zone_test.go
--- svc/tax/gen.go
//go:build ignore
package main
--- svc/tax/eu/vat.go
--- svc/main.go
package main
import (
    t "example.com/shop/tax"
    // "example.com/shop/tax/eu"
    _ "example.com/shopping"
    "example.com/shop/gone"
)"#;
    imports_are(
        files,
        "svc/main.go",
        "3 svc/tax/rate.go svc/tax/zone.go\n5 <example.com/shopping>\n6 ?",
    );
}

#[test]
fn go_imports_are_read_from_the_head_of_a_file_that_no_parser_could_take() {
    let head = "/* var \"a\"\n*/ package tables\nimport `fmt`; import variable \"os\"\n";
    let table =
        format!("var quote, open = '\"', \"/*\\\"\"\nvar t = {}\"strings\"", "{".repeat(9000));
    imports_are(&format!("\n--- t.go\n{head}{table}"), "t.go", "3 <fmt>\n3 <os>");
}

#[test]
fn java_depends_on_the_types_that_it_names() {
    let files = r#"
--- db/Pool.java
package shop.db; public class Pool { public static int SIZE; }
--- db/Unused.java
package shop.db; public class Unused {}
--- web/Page.java
package shop.web; public record Page() {}
--- web/Line.java
package shop.web; public class Line {}
--- tax/Rate.java
package shop.tax; public enum Rate { LOW }
--- cart/Line.java
package shop.cart; class Line {}
--- cart/Cart.java
package shop.cart;
import java.util.List;
import shop.db.*;
import static shop.tax.Rate.LOW;
class Cart { // Unused
    List<Line> lines;
    int size = Pool.SIZE + "Unused".length();
    Object page = new shop.web.Page();
    java.sql.Date day;
}"#;
    let expected = "2 <java.util.List>
        3 db/Pool.java
        4 tax/Rate.java
        6 cart/Line.java
        8 web/Page.java
        9 <java.sql.Date>";
    imports_are(files, "cart/Cart.java", expected);
}

#[test]
fn csharp_sees_outer_namespaces_aliases_and_global_usings() {
    let files = "
--- Shop.csproj
--- Usings.cs
global using Shop.Web;
--- Money.cs
namespace Shop; public struct Money {}
--- Db/All.cs
namespace Shop { namespace Db { public class Pool<T> {} } }
--- Db/Order.cs
namespace Shop.Db; public class Order {}
--- Tax/Rate.cs
namespace Shop.Tax; public class Rate {}
--- Web/Route.cs
namespace Shop.Web; public class RouteAttribute {}
--- Cart/Cart.cs
using System.IO;
using Shop.Db;
using R = Shop.Tax.Rate;
namespace Shop.Cart;
[Route]
class Cart {
    Pool<Money> pool;
    int Order { get; }
}";
    let expected = "1 <System.IO>\n2 Db/All.cs\n3 Tax/Rate.cs\n5 Web/Route.cs\n7 Money.cs";
    imports_are(files, "Cart/Cart.cs", expected);
}

#[test]
fn no_cut_of_a_file_makes_a_reader_panic() {
    let text = "import é.{a, b::*} from \"./é\"; use ::é::{self}; mod é; from ... import *\n\
        <script src=\"é\">require(`./${é}`)</script><!-- using é = É.É; package é; import_module(\".\" + é)";
    for extension in ["py", "ts", "vue", "rs", "go", "java", "cs"] {
        let path = format!("src/lib.{extension}");
        for (cut, _) in text.char_indices() {
            for part in [&text[..cut], &text[cut..]] {
                let files =
                    project(&format!("\n--- Cargo.toml\npackage.name = 'a'\n--- {path}\n{part}"));
                assert!(Graph::new(&files).imports(&path).is_some(), "{part}");
            }
        }
    }
}
