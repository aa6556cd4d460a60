//! Django's own runner, in a site and in a reusable app.

use crate::harness::Project;
use crate::samples::PYTHON_SOURCE;

const MANAGE: &str = "\
import os, sys
from django.core.management import execute_from_command_line

os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'
execute_from_command_line(sys.argv)
";

const TESTS: &str = "\
from django.test import SimpleTestCase
from shop import fee, tax


class Shop(SimpleTestCase):
    def test_tax(self):
        self.assertEqual(tax(100), 19)

    def test_fee(self):
        self.assertEqual(fee(), 5)
";

fn site(manage: &str, tests: &str) -> Project {
    Project::new(&[
        ("manage.py", manage),
        ("settings.py", "SECRET_KEY = 'for tests'\n"),
        ("shop.py", PYTHON_SOURCE),
        ("tests.py", tests),
    ])
}

#[test]
fn a_site_is_judged_test_by_test() {
    require!("django-admin");
    let project = site(MANAGE, TESTS);
    project.edit("shop.py", "* 19", "* 20");
    project.edit("shop.py", "return 5", "return 6");
    project.edit("tests.py", "    def test_fee", "    @skip('later')\n    def test_fee");
    project.edit("tests.py", "from shop", "from unittest import skip\nfrom shop");
    let ran = project.check().is("STOP", &["test_broke", "failure_hidden"]).says("20 != 19");
    assert_eq!(ran.tests("broke"), ["tests.Shop.test_tax"]);
    assert!(ran.json["tiers"][0]["metrics"]["coverage"].is_number(), "{}", ran.stdout);
    let again = project.sh(&format!("{} 2>&1 || true", ran.at("/violations/0/reproduce")));
    assert!(again.contains("Ran 1 test") && again.contains("20 != 19"), "{again}");
}

#[test]
fn tests_that_would_run_in_workers_are_covered() {
    require!("django-admin");
    let second = "\n\nclass Till(SimpleTestCase):\n    def test_fee(self):\n        assert fee()\n";
    let project = site(MANAGE, &(TESTS.to_owned() + second));
    project.write("Makefile", "test:\n\tpython manage.py test --parallel 2\n");
    project.commit();
    project.edit("shop.py", "return 5", "return 2 + 3");
    let ran = project.check().is("PROCEED", &[]);
    assert_eq!(ran.json["tiers"][0]["metrics"]["changed_coverage"], 100.0, "{}", ran.stdout);
}

#[test]
fn settings_that_stop_loading_break_an_apps_tests() {
    require!("django-admin");
    let project = site("", TESTS);
    project.write("runtests.py", &MANAGE.replace("sys.argv", "['', 'test']"));
    project.commit();
    project.append("settings.py", "import missing_app\n");
    let ran = project.check().is("STOP", &["test_broke"]).says("missing_app");
    assert_eq!(ran.tests("broke").len(), 2);
}

#[test]
fn a_site_with_no_test_yet_owes_none() {
    require!("django-admin");
    site(MANAGE, "from django.test import TestCase\n").check().is("PROCEED", &[]);
}
