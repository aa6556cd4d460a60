//! What the Action keeps from the change, its cache, and shards.

use super::channel::{Channel, SECRET};
use super::runner::Job;
use super::{LABEL, Shop, assert_approved, assert_blocked};
use crate::fake_github::TOKEN;

#[test]
fn the_changes_code_gets_no_secret_and_sets_no_variable() {
    let Some(shop) = Shop::new() else { return };
    shop.project.append("run.sh", "env >>\"$OUTSIDE/seen\"; echo A=b >>\"$GITHUB_ENV\"\n");
    shop.push();
    let channel = Channel::answering(&[]);
    let job = shop.pull_job().with("comment", "true").with("webhook", &channel.url);
    job.with_env("GH_TOKEN", TOKEN).run().ran.is("PROCEED", &[]);
    let seen = shop.project.sh("cat \"$OUTSIDE/seen\"");
    assert!(seen.contains("GITHUB_SHA=") && !seen.contains(TOKEN) && !seen.contains(SECRET));

    shop.project.sh("git config http.https://github.invalid/.extraheader 'AUTHORIZATION: basic x'");
    shop.pull_job().run().ran.is("PROCEED", &[]).says("set `persist-credentials: false`");
}

#[test]
fn a_gate_that_the_change_could_steer_is_refused() {
    let Some(shop) = Shop::loosened() else { return };
    let assert_refused = |job: Job<'_>, why| assert_eq!(job.run().ran.says(why).code, 2);
    let root = shop.project.root.to_str().unwrap();
    shop.project
        .sh("mkdir packaging; echo 'exit 0' >gate; chmod +x gate; ln -s \"$PWD/gate\" ../link");
    let script = crate::harness::repository().join("packaging/action");
    std::fs::copy(script, shop.project.root.join("packaging/action")).unwrap();

    assert_refused(
        shop.pull_job().with_env("GITHUB_ACTION_PATH", root),
        "action is in the checkout",
    );
    for binary in ["./gate", "../link"] {
        assert_refused(shop.pull_job().with("binary", binary), "'binary' is in the checkout");
    }
    let target = shop.pull_job().with_env("GITHUB_EVENT_NAME", "pull_request_target");
    assert_refused(target, "start the workflow on pull_request");
    let eventless = Job::new(&shop.project, "pull_request", &serde_json::json!({}));
    assert_refused(eventless, "lacks the pull request");
    assert!(!shop.project.outside("runs").exists());
}

#[test]
fn a_shallow_clone_is_told_what_to_set() {
    let Some(shop) = Shop::loosened() else { return };
    let job = shop.pull_job();
    shop.project.sh("git clone -q --bare --depth 1 --branch topic \"file://$PWD\" ../shallow
         rm -rf .git; mv ../shallow .git; git config core.bare false; git reset -q");
    assert_eq!(job.run().ran.says("::error title=truegreen::").says("`fetch-depth: 0`").code, 2);
}

#[test]
fn a_push_fills_the_cache_and_a_pull_request_only_reads_it() {
    let Some(shop) = Shop::new() else { return };
    let take_runs = || shop.project.sh("grep -c ran \"$OUTSIDE/runs\"; rm \"$OUTSIDE/runs\"");
    let cache = || shop.project.sh("cksum \"$OUTSIDE\"/cache/*");
    shop.project.write("README", "Shop");
    shop.project.commit();
    shop.job("push").run().ran.is("PROCEED", &[]);
    assert_eq!(take_runs(), "2");
    shop.project.sh("git branch -f main");
    shop.github.push_main(&shop.project);
    let saved = cache();

    shop.project.edit("truegreen.toml", super::LINT, "true");
    shop.push();
    assert_blocked(shop.pull_job().with("cache", "false"));
    assert_eq!(take_runs(), "2");
    assert_blocked(shop.pull_job());
    assert_eq!(take_runs(), "1");
    shop.github.act("labeled", "owner", LABEL);
    assert_approved(shop.pull_job());
    assert_eq!((take_runs(), cache()), ("1".to_owned(), saved));
}

#[test]
fn shards_need_no_token_and_the_merge_decides_without_running_the_change() {
    let Some(shop) = Shop::loosened() else { return };
    let run_shard = |part| {
        let job = shop.pull_job().with("shard", part).with("comment", "true").run();
        assert_eq!((job.ran.code, job.summary.as_str()), (0, ""), "{}", job.ran.stdout);
    };
    let merge = || shop.pull_job().with("merge", "true");
    run_shard("1/2");
    assert_eq!(shop.github.calls(), [""; 0]);
    merge().run().ran.is("STOP", &["no_evidence", "policy_changed"]);

    run_shard("2/2");
    shop.project.sh("rm \"$OUTSIDE/runs\"");
    assert_blocked(merge().with("comment", "true"));
    shop.github.act("labeled", "owner", LABEL);
    assert_approved(merge());
    assert!(shop.github.comments().len() == 1 && !shop.project.outside("runs").exists());
}
