use crate::samples::go_project;

#[test]
fn go_tells_a_new_failure_from_an_old_one() {
    require!("go");
    let project = go_project();
    project.edit("shop.go", "return 5", "return 6");
    project.commit();
    project.edit("shop.go", "* 19", "* 20");
    let ran = project.check().is("STOP", &["test_broke", "still_failing"]).says("got 20");
    assert_eq!(ran.tests("broke"), ["example.com/shop.TestTax"]);
    assert_eq!(ran.at("/violations/0/reproduce"), "go test . -run '^TestTax$'");
}

#[test]
fn an_old_panic_does_not_hide_the_tests_after_it() {
    require!("go");
    let project = go_project();
    project.edit("shop.go", "return amount * 19 / 100", "panic(\"no rate\")");
    project.commit();
    project.check().is("REVIEW", &["still_failing"]);
    project.edit("shop.go", "return 5", "return 6");
    let ran = project.check().is("STOP", &["test_broke", "still_failing"]);
    assert_eq!(ran.tests("broke"), ["example.com/shop.TestFee"]);
}

#[test]
fn a_compile_error_is_told_once_and_breaks_the_packages_tests() {
    require!("go");
    let project = go_project();
    project.write("Makefile", "vet:\n\tgo vet ./...\n");
    project.edit("shop.go", "return 5", "return five");
    let ran = project.check().is("STOP", &["build_failed"]).says("undefined: five");
    assert_eq!(ran.tests("broke").len(), 2);
}

#[test]
fn a_process_that_exits_with_0_midway_is_no_evidence() {
    require!("go");
    let project = go_project();
    project.edit("shop.go", "package shop\n", "package shop\n\nimport \"syscall\"\n");
    project.edit("shop.go", "return 5", "syscall.Exit(0); return 5");
    project.check().is("STOP", &["no_evidence"]);
}

#[test]
fn a_test_that_hangs_is_named_and_started_only_once() {
    require!("go");
    let project = go_project();
    project.write("Makefile", "test:\n\tgo test -timeout=2s ./...\n");
    project.commit();
    project.edit("shop.go", "return amount * 19 / 100", "for {\n\t}");
    let ran = project.check().is("STOP", &["no_evidence", "test_broke"]).says("time limit");
    assert_eq!(ran.tests("broke"), ["example.com/shop.TestTax"]);
    let log = std::path::PathBuf::from(ran.at("/violations/0/log"));
    let logs = log.parent().unwrap().read_dir().unwrap().map(|log| log.unwrap().file_name());
    assert_eq!(logs.filter(|name| name.to_string_lossy().contains("working-go-test")).count(), 1);
}
