//! A gate script as a step of `check`, and each calling the other.

use super::*;

const CALL: &str = "\"$TRUEGREEN\" check --wait";

#[test]
fn the_script_is_a_step_that_gets_the_profile_and_the_base() {
    let project = with_step_and_script("", "test ! -e bad");
    project.json("check --profile full").is("PROCEED", &[]);
    assert_eq!(runs(&project), ["step", "script full"]);
    let base = project.sh("git rev-parse HEAD; git checkout -qb work; touch bad");
    project.commit();
    project.check().is("STOP", &["step_failed"]).says("passed at the base");
    assert_eq!(runs(&project)[1..], [0, 1].map(|_| format!("script auto --base {base}")));
    assert_eq!(project.json("check --tier shop").json["receipt"]["partial"], true);
}

#[test]
fn removing_or_gutting_it_is_seen_and_adding_to_it_is_free() {
    let project = with_step_and_script("", "test -e data");
    project.append(SCRIPT, "test -d quality\n");
    project.check().is("PROCEED", &[]);
    for gutted in ["exit 0\n", "exec truegreen check\n"] {
        project.write(SCRIPT, gutted);
        project.json("audit").is("REVIEW", &["policy_changed"]);
        project.check().is("REVIEW", &["policy_changed"]);
    }
    project.sh("rm -r quality");
    project.json("audit").is("REVIEW", &["policy_changed"]).says("no longer runs");
}

#[test]
fn with_two_scripts_there_is_no_telling_which_is_the_gate() {
    let project = with_step_and_script("", "");
    project.write("quality/gate.py", "");
    project.check().is("STOP", &["no_evidence"]).says("multiple quality gates");
}

#[test]
fn a_script_that_adds_nothing_to_the_plan_is_not_run() {
    let step = "[[tier.shop.step]]\nname = 'all'\nkind = 'check'\nrun = 'make test'\n";
    for script in ["exec truegreen check --profile \"$1\"\n", "set -e\nmake test\n"] {
        let project = project(&[("truegreen.toml", step)]);
        project.write(SCRIPT, script);
        assert_eq!(project.json("check --dry-run").each("/tiers", "name"), ["shop"]);
    }
}

#[test]
fn its_call_of_check_defers_in_the_working_tree_and_in_scratch_trees() {
    for variable in ["TRUEGREEN_NO_MOUNT", "UNUSED"] {
        let script = format!("{CALL} --json | grep -q deferred_to\ntest ! -e bad");
        let project = with_step_and_script("lock = 'user'", &script).with_env(variable, "1");
        project.write("bad", "");
        project.check().is("STOP", &["step_failed"]).says("passed at the base");
        assert_eq!(runs(&project), ["step", "script auto", "script auto"]);
    }
}

#[test]
fn a_check_with_no_step_but_a_call_of_itself_is_not_green() {
    let project = with_script(CALL);
    assert_ne!(project.check().says("nothing else to run").code, 0);
}

#[test]
fn under_gate_its_call_of_check_runs_the_other_steps_and_stands_for_no_more() {
    let project = with_step_and_script("lock = 'user'", CALL);
    has_status(project.json("gate"), "PASS", 0);
    assert_eq!(runs(&project), ["script auto", "step"]);
    project.json("status").fails_as("no_result", 4);
    project.write("data", "two");
    has_status(project.json("gate"), "FAIL", 1).says("STOP");
}

#[test]
fn a_call_of_gate_from_a_step_or_from_the_script_is_neither_busy_nor_endless() {
    let through_gate = "lock = 'user'\n[[tier.shop.step]]\nname = 'gate'\nkind = 'check'\n\
                        run = 'PATH=\"${TRUEGREEN%/*}:$PATH\"; truegreen gate'";
    let project = with_step_and_script(through_gate, CALL);
    project.check().is("PROCEED", &[]);
    assert_eq!(runs(&project), ["script auto", "step"]);
    for config in ["", "lock = 'user'"] {
        let project = with_step_and_script(config, "\"$TRUEGREEN\" gate");
        project.check().is("PROCEED", &[]);
        assert_eq!(runs(&project), ["step", "script auto", "script auto"]);
    }
}

#[test]
fn variables_that_are_copied_out_of_a_run_spare_no_step() {
    let project = with_step_and_script("", &format!("export -p > \"$OUTSIDE/env\"; {WAITER}"));
    let copied = || {
        let line = ". \"$OUTSIDE/env\"; \"$TRUEGREEN\" check --json";
        Ran::from(project.command("bash").args(["-c", line]).output().unwrap())
    };
    let first = started(&project, "check --json");
    copied().fails_as("busy", 75);
    release(&project);
    ended(first).is("PROCEED", &[]);
    runs(&project);
    copied().is("PROCEED", &[]);
    assert_eq!(runs(&project), ["step", "script auto"]);
}

#[test]
fn a_check_of_another_project_that_a_step_starts_is_a_real_one() {
    let script = format!("[ \"${{PWD##*/}}\" = other ] || {CALL} -C ../other");
    let project = with_step_and_script("lock = 'user'", &script);
    project.sh("git clone -q . ../other");
    project.check().is("PROCEED", &[]);
    assert_eq!(runs(&project), ["step", "script auto", "step", "script auto"]);
}

#[test]
fn with_the_users_lock_a_check_and_a_gate_keep_each_other_out() {
    let project = with_step_and_script("lock = 'user'", WAITER);
    project.sh("git clone -q . ../other");
    let gate = started(&project, "gate --json --repo ../other");
    project
        .json("check")
        .fails_as("busy", 75)
        .says(&format!("process {}", gate.id()))
        .says("other");
    let mut queued = spawn(&project, "check --json --wait");
    std::io::Read::read_exact(queued.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    release(&project);
    has_status(ended(gate), "PASS", 0);
    ended(queued).is("PROCEED", &[]);

    project.sh("rm ../go ../pid");
    let check = started(&project, "check --json");
    has_status(project.json("gate --repo ../other"), "BUSY", 75)
        .says(&format!("owner_pid={}", check.id()));
    release(&project);
    ended(check).is("PROCEED", &[]);
}
