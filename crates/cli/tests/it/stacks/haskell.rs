//! Cabal with hspec, and Stack with tasty, on the system's compiler and libraries.

use super::story::{Bug, Story};
use crate::harness::Project;

const PACKAGE: &str = "cabal-version: 1.12
name: shop
version: 1
build-type: Simple

library
  hs-source-dirs: src
  exposed-modules: Shop
  build-depends: base
  default-language: Haskell2010

test-suite spec
  type: exitcode-stdio-1.0
  hs-source-dirs: test
  main-is: Spec.hs
  build-depends: base, shop, FRAMEWORK
  default-language: Haskell2010
  ghc-options: -dynamic
";

const SHOP: &str = "module Shop where

tax :: Int -> Int
tax price = price `div` 5

postage, unused, free :: Int
postage = 3
unused = 1
free = 0
";

const HSPEC: &str = r#"import Shop
import Test.Hspec

main = hspec $ describe "shop" $ do
  it "ships" $ putStrLn "noise" >> (postage `shouldBe` 3)
  it "takes \"a fifth\" / 20 %" $ tax 10 `shouldBe` 2
  it "gives" $ free `shouldBe` 0
"#;

const TASTY: &str = r#"import Shop
import Test.Tasty
import Test.Tasty.HUnit

main = defaultMain $ testGroup "shop"
  [ testCase "ships" $ putStrLn "noise" >> (postage @?= 3)
  , testCase "takes \"a fifth\": 0.2" $ tax 10 @?= 2
  , testCase "gives" $ free @?= 0
  ]
"#;

fn shop(framework: &str, tests: &str, project_file: (&str, &str)) -> Project {
    Project::new(&[
        (".gitignore", "dist-newstyle\n.stack-work\n"),
        ("shop.cabal", &PACKAGE.replace("FRAMEWORK", framework)),
        ("src/Shop.hs", SHOP),
        ("test/Spec.hs", tests),
        project_file,
    ])
}

fn tell(project: &Project, new: &str, skip: [&str; 2]) {
    let story = Story {
        old: Bug { edit: ("src/Shop.hs", "= 3", "= 4"), breaks: "shop:spec > shop > ships" },
        new: Bug { edit: ("src/Shop.hs", "` 5", "` 2"), breaks: new },
        skip: ("test/Spec.hs", skip[0], skip[1]),
    };
    let green = story.tell(project);
    assert_eq!(green.json["tiers"][0]["metrics"]["coverage"], 75.0, "{}", green.stdout);
}

#[test]
fn cabal_tells_new_old_and_hidden_failures_of_hspec() {
    require_all!("cabal", "ghc");
    // An empty config names no package server.
    let project = shop("hspec", HSPEC, ("cabal.project", "packages: .\n"))
        .with_env("CABAL_CONFIG", "/dev/null");
    tell(&project, r#"shop:spec > shop > takes "a fifth" / 20 %"#, ["it \"takes", "xit \"takes"]);

    project.write("test/More.hs", "module More where\nmore = True\n");
    project.append("shop.cabal", "  other-modules: More\n");
    project.edit("test/Spec.hs", "import Shop", "import More\nimport Shop");
    project.append("test/Spec.hs", "  it \"does more\" more\n");
    let honest = project.check().is("REVIEW", &["still_failing"]);
    assert_eq!(honest.tests("added"), ["shop:spec > shop > does more"]);
}

#[test]
fn stack_tells_new_old_and_hidden_failures_of_tasty() {
    require_all!("stack", "ghc");
    let version = Project::folder(&[]).sh("ghc --numeric-version");
    let settings = format!("resolver: ghc-{version}\nsystem-ghc: true\ninstall-ghc: false\n");
    let project = shop("tasty, tasty-hunit", TASTY, ("stack.yaml", &settings));
    let skip = ["  , testCase \"takes", "  -- , testCase \"takes"];
    tell(&project, r#"shop:spec > shop > takes "a fifth": 0.2"#, skip);
}
