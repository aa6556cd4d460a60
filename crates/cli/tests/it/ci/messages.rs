//! Annotations, the summary, the comment and the webhook.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::channel::{Channel, SECRET};
use super::{LABEL, Shop, assert_approved, assert_blocked};
use crate::fake_github::Fault;
use crate::harness::Ran;
use crate::samples::{one_step, shell_project};

#[test]
fn one_comment_follows_the_verdict() {
    let Some(shop) = Shop::loosened() else { return };
    let commenting = || shop.pull_job().with("comment", "true");
    assert_blocked(shop.pull_job());
    assert_eq!(shop.github.comments(), [""; 0]);

    let forged = format!("<!-- truegreen {} -->", &truegreen_core::digest([""; 0])[..8]);
    shop.github.act("comment", "contributor", &forged);
    shop.github.fail("POST issues/1/comments", 1, Fault::DroppedAfter);
    assert_blocked(commenting());
    let [theirs, ours] = shop.github.comments().try_into().unwrap();
    assert!(theirs == forged && ours.starts_with(&forged) && ours.contains("REVIEW"), "{ours}");

    shop.github.act("labeled", "owner", LABEL);
    assert_approved(commenting());
    assert!(shop.github.comments()[1].contains("PROCEED"));

    let outdated = commenting();
    shop.github.advance("topic");
    outdated.run().ran.says("left to the run of a later push");

    shop.project.append("truegreen.toml", "not a config");
    shop.push();
    assert_eq!(commenting().run().ran.says("::error title=truegreen::truegreen.toml").code, 2);
    let [_, ours] = shop.github.comments().try_into().unwrap();
    assert!(ours.contains("No verdict") && !ours.contains("PROCEED"), "{ours}");

    commenting().with("name", "macOS").run();
    assert_eq!(shop.github.comments().len(), 3);
}

#[test]
fn on_a_push_review_notifies_and_stop_blocks() {
    let Some(shop) = Shop::new() else { return };
    let channel = Channel::answering(&[429, 200, 200]);
    let push = || {
        shop.project.commit();
        shop.job("push").with("webhook", &channel.url).with("comment", "true").run().ran
    };
    shop.project.write("README", "Shop");
    push().is("PROCEED", &[]);
    assert!(channel.messages().is_empty());

    shop.project.edit("truegreen.toml", super::LINT, "true");
    let ran = push();
    assert_eq!((ran.code, ran.at("/decision")), (0, "REVIEW"), "{}", ran.stdout);
    let [refused, posted] = channel.messages().try_into().unwrap();
    assert_eq!(refused, posted);
    assert_eq!(
        posted["text"],
        "truegreen: REVIEW, 1 setting loosened (needs a person's approval) · acme/shop · <https://github.invalid/acme/shop/actions/runs/77|Open the run>"
    );

    shop.project.write("src/tax", "20");
    push().is("STOP", &["test_broke", "policy_changed"]);
    assert!(channel.messages()[0].to_string().contains("STOP, 1 test broke"));
    assert_eq!(shop.github.calls(), [""; 0]);
}

#[test]
fn a_forks_token_and_a_dead_webhook_are_warnings() {
    let Some(shop) = Shop::new() else { return };
    shop.project.write("src/tax.py", "import os  # noqa\n");
    shop.push();
    let channel = Channel::answering(&[404]);
    let run = |url: &str| {
        shop.github.fail("POST .*", 1, Fault::Status(403));
        let ran = shop.pull_job().with("comment", "true").with("webhook", url).run().ran;
        assert_eq!((ran.code, ran.at("/decision")), (0, "REVIEW"), "{}", ran.stdout);
        assert!(!ran.stdout.contains(SECRET), "{}", ran.stdout);
        ran.says("::warning title=truegreen::the comment was not sent")
            .says("`pull-requests: write`")
            .says("::warning title=truegreen::the webhook was not sent")
    };
    run(&channel.url).says("it answered 404 no_service");
    run(&format!("not an address {SECRET}")).says("is not https");

    // Outside the Action, whose step would hide a failure.
    let channel = Channel::answering(&[500]);
    let mut notify = shop.project.truegreen("ci notify --comment --json absent.json");
    let ran = Ran::from(notify.env("TRUEGREEN_WEBHOOK", &channel.url).output().unwrap());
    assert_eq!((ran.code, ran.at("/comment"), ran.at("/webhook")), (0, "failed", "failed"));
    assert_eq!(channel.messages()[0]["text"], "truegreen: no verdict");
}

/// Every word of it is to come through as text.
const NAME: &str = "<img src=x> **bold** [a](//b.invalid) @team <!channel> ::error::x ##[error]y";

fn junit_with_hostile_name() -> String {
    let name = NAME.replace('<', "&lt;");
    let output = "\n::error::forged\n  ::stop-commands::x\n```\n@team <img src=x>\u{1b}[2J\n";
    format!(
        "<testsuite><testcase name='{name}\u{1b}[31m&#10;::notice::z' file='a,b.sh' line='3'><failure message='no'>{}</failure></testcase></testsuite>",
        output.replace('<', "&lt;")
    )
}

/// The lines that the runner would obey.
fn commands(log: &str) -> Vec<&str> {
    let lines = log.split(['\n', '\r']);
    lines.filter(|line| line.trim_start().starts_with("::") || line.contains("##[")).collect()
}

#[track_caller]
fn assert_only_code_holds_the_name(markdown: &str) {
    let (mut code, mut is_in_block) = (String::new(), false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_block = true,
            Event::End(TagEnd::CodeBlock) => is_in_block = false,
            Event::Code(text) => code += &text,
            Event::Text(_) if is_in_block => {}
            live => {
                let live = format!("{live:?}");
                let signs = ["<img", "@team", "//b.invalid", "bold", "<!channel"];
                assert!(!signs.iter().any(|sign| live.contains(sign)), "{live} in {markdown}");
            }
        }
    }
    assert!(
        ["<img", "**bold**", "@team", "::error::x"].iter().all(|it| code.contains(it)),
        "{code}"
    );
    assert!(!markdown.contains('\u{1b}'));
}

#[test]
fn a_tests_name_and_output_stay_text_everywhere() {
    let Some(shop) = Shop::new() else { return };
    shop.project.write("hostile.xml", &junit_with_hostile_name());
    shop.project.append("run.sh", "cp hostile.xml \"$TRUEGREEN_OUT\"; echo '::error::printed'\n");
    shop.push();
    let channel = Channel::answering(&[200]);
    let job = shop.pull_job().with("comment", "true").with("webhook", &channel.url).run();
    let log = job.ran.is("STOP", &["test_broke"]).stdout;

    let [annotation] = commands(&log).try_into().unwrap();
    assert!(annotation.starts_with("::error file=a%2Cb.sh,line="), "{annotation}");
    assert!(annotation.contains("<img src=x> **bold**") && !log.contains('\u{1b}'), "{log}");

    assert_only_code_holds_the_name(&job.summary);
    assert_only_code_holds_the_name(&shop.github.comments()[0]);

    let [message] = channel.messages().try_into().unwrap();
    let texts = message["blocks"].as_array().unwrap().iter().map(|block| &block["text"]);
    let named = Vec::from_iter(texts.filter(|text| text.to_string().contains("@team")));
    assert!(named.len() == 1 && named[0]["type"] == "plain_text", "{message}");
    assert!(named[0].to_string().contains("&lt;img src=x&gt; **bold**"), "{message}");
    assert!(["<!channel", "<img", "\\u001b"].iter().all(|it| !message.to_string().contains(it)));
}

#[test]
fn check_annotates_by_itself_and_leaves_json_alone_on_stdout() {
    let project = shell_project();
    let summary = project.outside("summary");
    project.write("hostile.xml", &junit_with_hostile_name());
    project.append("run.sh", "cp hostile.xml \"$TRUEGREEN_OUT\"\n");
    let project = project.with_env("GITHUB_STEP_SUMMARY", &summary);
    let elsewhere = project.run("check");
    assert!(commands(&elsewhere.stdout).is_empty() && !summary.exists());

    let project = project.with_env("GITHUB_ACTIONS", "true");
    let ran = project.json("check").is("STOP", &["test_broke"]);
    assert!(ran.tests("broke")[0].contains(NAME));
    assert_eq!((commands(&ran.stdout).len(), commands(&ran.stderr).len()), (0, 1));
    assert!(std::fs::read_to_string(&summary).unwrap().contains("STOP: 1 test broke"));

    let project = project.with_env("GITHUB_STEP_SUMMARY", summary.join("no folder"));
    project.json("check").is("STOP", &["test_broke"]).says("no step summary was written");
}

#[test]
fn a_step_never_gets_the_webhook() {
    let project = one_step("check", "test -z \"$TRUEGREEN_WEBHOOK\"", "");
    project.with_env("TRUEGREEN_WEBHOOK", SECRET).check().is("PROCEED", &[]);
}
