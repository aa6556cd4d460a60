//! The files under `docs/ci`.

use serde_json::{Value, json};

use super::runner::yaml;
use crate::harness::{Project, Ran, repository, skip, tools};
use crate::samples::shell_project;

#[test]
fn the_workflows_pass_actionlint_with_the_actions_own_inputs() {
    let actionlint = tools().join("actionlint/bin/actionlint");
    if !actionlint.exists() && !skip("actionlint is not installed") {
        return;
    }
    let read = |path: &str| std::fs::read_to_string(repository().join(path)).unwrap();
    // Only of a local action does actionlint know the inputs.
    let project = Project::new(&[("gate/action.yml", &read("action.yml"))]);
    let lint = || Ran::from(project.command(actionlint.to_str().unwrap()).output().unwrap());
    for name in ["gate", "shards", "review"] {
        let text = read(&format!("docs/ci/{name}.yml"));
        let local = text.replace("OWNER/truegreen@COMMIT", "./gate");
        project.write(&format!(".github/workflows/{name}.yml"), &text);
        project.write(&format!(".github/workflows/{name}-local.yml"), &local);
    }
    let ran = lint();
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, ran.stderr);
    project.edit(".github/workflows/gate-local.yml", "comment:", "remark:");
    lint().says("input \"remark\" is not defined");
}

/// The exit code of GitLab's `gate` job, and the job that it leaves for a maintainer.
fn gitlab_gate(project: &Project, variables: &[(&str, &str)]) -> (i32, Value) {
    let script = yaml("docs/ci/gitlab.yml")["gate"]["script"][0].as_str().unwrap().to_owned();
    let script = format!("truegreen() {{ \"$TRUEGREEN\" \"$@\"; }}\n{script}");
    let left = project.root.join(".truegreen/approval.yml");
    _ = std::fs::remove_file(&left);
    let mut shell = project.command("sh");
    shell.args(["-ec", &script]).env("GITLAB_CI", "true").envs(variables.iter().copied());
    let code = Ran::from(shell.output().unwrap()).code;
    let left = std::fs::read_to_string(left).ok();
    let left: Option<Value> = left.map(|text| serde_saphyr::from_str(&text).unwrap());
    (code, left.unwrap_or_default()["approve"].take())
}

#[test]
fn gitlabs_job_waits_for_a_maintainer_only_on_a_merge_request_that_needs_one() {
    let project = shell_project();
    project.edit("run.sh", "\n{\n", "\necho ran >>\"$OUTSIDE/runs\"\n{\n");
    let base = project.commit();
    let request = [("CI_MERGE_REQUEST_IID", "1"), ("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base)];
    let goes_on = json!([{"when": "on_success"}]);
    project.write("README", "Shop");
    project.commit();
    let (code, job) = gitlab_gate(&project, &request);
    assert_eq!((code, &job["rules"]), (0, &goes_on));

    project.append("truegreen.toml", "[rules]\nflaky = 'off'\n");
    project.commit();
    let (code, job) = gitlab_gate(&project, &request);
    assert_eq!((code, &job["rules"]), (0, &json!([{"when": "manual", "allow_failure": false}])));
    assert_eq!(job["environment"], "approval");
    assert_eq!(project.sh("grep -c ran \"$OUTSIDE/runs\""), "3", "the base ran once");
    let (code, job) = gitlab_gate(&project, &[("CI_COMMIT_BEFORE_SHA", &base)]);
    assert_eq!((code, &job["rules"]), (0, &goes_on));

    project.write("src/tax", "20");
    assert_eq!(gitlab_gate(&project, &request), (1, Value::Null));
    project.sh("git checkout -q src; git add -f .truegreen/results.tar");
    assert_eq!(gitlab_gate(&project, &request), (1, Value::Null));
}
