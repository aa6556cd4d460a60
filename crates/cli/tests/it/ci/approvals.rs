//! What blocks, and whose word lifts that.

use serde_json::json;

use super::runner::Job;
use super::{LABEL, Shop, assert_approved, assert_blocked};
use crate::fake_github::Fault;

#[test]
fn a_swapped_lint_step_blocks_until_a_maintainer_labels_that_head() {
    let Some(shop) = Shop::loosened() else { return };
    assert_blocked(shop.pull_job())
        .says("::warning file=truegreen.toml")
        .says("by adding the label `truegreen-approved`");

    shop.github.act("labeled", "maintainer", LABEL);
    assert_approved(shop.job("pull-request-labeled")).says("maintainer approved");
    shop.github.act("labeled", "labeler[bot]", "size/small");
    shop.github.set(json!({"page_size": 1}));
    assert_approved(shop.pull_job());

    shop.push_more();
    assert_blocked(shop.pull_job()).says("it was not given for this commit");
    shop.project.sh("git reset -q --hard HEAD~");
    shop.github.push_pull(&shop.project, "topic");
    assert_blocked(shop.pull_job()).says("it was not given for this commit");

    shop.github.act("unlabeled", "owner", LABEL);
    shop.github.act("labeled", "owner", LABEL);
    assert_approved(shop.pull_job());
    shop.github.act("unlabeled", "owner", LABEL);
    assert_blocked(shop.pull_job());
    assert_eq!(shop.github.writes(), [""; 0]);
}

#[test]
fn a_label_from_a_bot_or_from_someone_without_write_access_does_not_count() {
    let Some(shop) = Shop::loosened() else { return };
    for (who, why) in [
        ("labeler[bot]", "it comes from a bot"),
        ("triager", "they have no write access"),
        ("contributor", "they have no write access"),
    ] {
        shop.github.act("labeled", who, LABEL);
        let mut payload = shop.payload("pull-request-labeled");
        payload["sender"]["login"] = who.into();
        let job = Job::new(&shop.project, "pull_request", &payload);
        assert_blocked(job).says(&format!("the label by {who} does not approve")).says(why);
        shop.github.act("unlabeled", who, LABEL);
    }
}

#[test]
fn a_review_approves_until_it_is_superseded_dismissed_or_pushed_past() {
    let Some(shop) = Shop::loosened() else { return };
    let review = |who, state| shop.github.act("review", who, state);
    review("contributor", "APPROVED");
    assert_blocked(shop.pull_job()).says("they have no write access");
    review("maintainer", "APPROVED");
    assert_approved(shop.job("pull-request-review-submitted"));
    assert_blocked(shop.pull_job().with("approve-by", "label"));
    review("maintainer", "CHANGES_REQUESTED");
    assert_blocked(shop.pull_job());

    review("maintainer", "APPROVED");
    shop.github.act("amend_reviews", "owner", "DISMISSED");
    assert_blocked(shop.pull_job());

    review("maintainer", "APPROVED");
    shop.push_more();
    // GitHub does this when a push leaves the pull request's diff as it was.
    shop.github.act("amend_reviews", "owner", &shop.project.sh("git rev-parse HEAD"));
    assert_blocked(shop.pull_job()).says("it was not given for this commit");
}

#[test]
fn no_approval_lets_a_broken_test_through() {
    let Some(shop) = Shop::new() else { return };
    shop.project.write("src/tax", "20");
    shop.push();
    shop.github.act("labeled", "owner", LABEL);
    shop.pull_job().run().ran.is("STOP", &["test_broke"]).says("owner approved");
}

#[test]
fn approvals_that_cannot_be_read_approve_nothing_and_say_what_to_set() {
    let Some(shop) = Shop::loosened() else { return };
    shop.github.act("labeled", "owner", LABEL);
    shop.github.fail("GET actions/runs", 1, Fault::Status(403));
    assert_blocked(shop.pull_job()).says("give the job `actions: read`");
    assert_blocked(shop.pull_job().with("token", "")).says("set GITHUB_TOKEN");
}

#[test]
fn an_approval_does_not_cover_a_checkout_of_another_commit() {
    let Some(shop) = Shop::loosened() else { return };
    shop.github.act("labeled", "owner", LABEL);
    let approved = shop.pull_job();
    shop.project.sh("echo more >>README");
    shop.project.commit();
    let ran = approved.run().ran.says("neither the pull request's head");
    assert_eq!(ran.code, 2);

    // The usual checkout is of the merge that GitHub made.
    shop.project.sh("git reset -q --hard HEAD~");
    let payload = shop.payload("pull-request-labeled");
    shop.project.sh("git checkout -q --detach main && git merge -q --no-ff -m Merge topic");
    assert_approved(Job::new(&shop.project, "pull_request", &payload));
}
