use jiff::Timestamp;
use serde_json::{Value, json};
use truegreen_core::{Evidence, Finding, Location, Policy, Receipt, Rule, Verdict, judge};
use truegreen_github::{Labelling, Review, WorkflowRun};

use crate::approval::{Word, head_since};
use crate::job::Origin;
use crate::notify::{News, for_others};
use crate::{Annotation, Means, annotations, comment, webhook};

fn minute(minute: i64) -> Timestamp {
    Timestamp::from_second(minute * 60).unwrap()
}

fn account(login: &str) -> Value {
    json!({"login": login, "type": if login.ends_with("[bot]") { "Bot" } else { "User" }})
}

/// A run a minute, for each of these heads.
fn runs(heads: &str) -> Vec<WorkflowRun> {
    let run = |(at, head)| json!({"head_sha": head, "created_at": minute(at)});
    serde_json::from_value((0..).zip(heads.chars()).map(run).collect()).unwrap()
}

#[test]
fn a_head_dates_from_the_first_of_its_last_runs() {
    assert_eq!(head_since(&runs("abb"), "b"), Some(minute(1)));
    assert_eq!(head_since(&runs("bbab"), "b"), Some(minute(3)), "it was pushed a second time");
    assert_eq!(head_since(&runs("ba"), "b"), None, "it is the head no longer");
    assert_eq!(head_since(&[], "b"), None);
}

#[test]
fn a_label_counts_if_a_person_gave_it_after_the_head_arrived() {
    let flaw = |login, at, is_by_app, since: Option<i64>| {
        let by = serde_json::from_value(account(login)).unwrap();
        Word::of_label(Labelling { by, at: minute(at), is_by_app }).flaw(since.map(minute))
    };
    assert_eq!(flaw("owner", 2, false, Some(1)), None);
    for (at, since) in [(0, Some(1)), (1, Some(1)), (2, None)] {
        assert_eq!(flaw("owner", at, false, since), Some("it was not given for this commit"));
    }
    assert_eq!(flaw("labeler[bot]", 2, false, Some(1)), Some("it comes from a bot"));
    assert_eq!(flaw("owner", 2, true, Some(1)), Some("it comes from a bot"));
}

/// Whose approval of the head `b` stands, when it arrived at minute 0. Each review is a login, a state and a commit.
fn approvers(reviews: &[&str]) -> Vec<String> {
    let review = |(at, words): (i64, &&str)| {
        let [login, state, commit] = Vec::from_iter(words.split(' ')).try_into().unwrap();
        let user = account(login);
        json!({"user": user, "state": state, "commit_id": commit, "submitted_at": minute(at)})
    };
    let reviews: Vec<Review> =
        serde_json::from_value((1..).zip(reviews).map(review).collect()).unwrap();
    let words = Word::of_reviews(reviews, "b").into_iter();
    words.filter(|word| word.flaw(Some(minute(0))).is_none()).map(|word| word.by.login).collect()
}

#[test]
fn only_a_reviewers_last_decision_counts() {
    assert_eq!(approvers(&["owner APPROVED b", "owner COMMENTED b", "owner PENDING b"]), ["owner"]);
    assert_eq!(approvers(&["owner CHANGES_REQUESTED a", "owner APPROVED b"]), ["owner"]);
    assert_eq!(approvers(&["owner APPROVED b", "guest CHANGES_REQUESTED b"]), ["owner"]);
    for reviews in [
        &["owner APPROVED b", "owner CHANGES_REQUESTED b"][..],
        &["owner APPROVED b", "owner DISMISSED b"],
        &["owner APPROVED a", "owner COMMENTED b"],
        &["merger[bot] APPROVED b"],
    ] {
        assert!(approvers(reviews).is_empty(), "{reviews:?}");
    }
}

fn verdict(findings: Vec<Finding>) -> Verdict {
    let receipt = Receipt::default();
    judge(&Policy::default(), &Evidence { findings, ..Evidence::default() }, receipt)
}

fn finding(rule: Rule, message: &str) -> Finding {
    Finding::new(rule, &[message], message)
}

fn news(findings: Vec<Finding>) -> News<'static> {
    News { verdict: Some(for_others(verdict(findings))), name: None, origin: Origin::default() }
}

fn commands(findings: Vec<Finding>) -> Vec<String> {
    annotations(&verdict(findings)).iter().map(Annotation::command).collect()
}

#[test]
fn an_annotation_is_one_line_whose_fields_nothing_can_end() {
    let found = finding(Rule::TestBroke, "100%0A \x1b[31mred")
        .at(Location::new("a,line=1::b\n.py", Some(7)))
        .showing("one\r\n::add-mask::two ##[group]three");
    let expected = format!(
        "::error file=a%2Cline=1%3A%3Ab%0A.py,line=7,title=test_broke {}::100%250A red%0Aone%0A\\::add-mask::two ##\\[group]three",
        found.id
    );
    assert_eq!(commands(vec![found]), [expected]);
}

#[test]
fn annotations_follow_severity_and_count_what_github_would_drop() {
    let mut findings = vec![finding(Rule::SuppressionAdded, "low"), finding(Rule::StubAdded, "")];
    findings.extend((0..12).map(|number| finding(Rule::TestBroke, &number.to_string())));
    let commands = commands(findings);
    let levels = Vec::from_iter(commands.iter().filter_map(|line| line.split(' ').next()));
    assert_eq!(levels, [&["::error"; 10][..], &["::warning", "::notice"]].concat());
    assert!(commands[9].contains("3 more"), "{}", commands[9]);
}

#[test]
fn a_webhook_stays_within_slacks_limits() {
    let huge = |number| {
        finding(Rule::TestBroke, &format!("{number} {}", "&".repeat(9000)))
            .at(Location::new("&".repeat(9000), None))
    };
    let message = webhook::message(&news((0..200).map(huge).collect()));
    let blocks = message["blocks"].as_array().unwrap();
    let texts = Vec::from_iter(blocks.iter().map(|block| block["text"]["text"].as_str().unwrap()));
    assert!(texts.iter().all(|text| (1..=3000).contains(&text.chars().count())));
    assert_eq!((texts.len(), texts[6]), (7, "… and 195 more findings"));
}

fn either_means() -> Means {
    Means { label: Some("ok".to_owned()), review: true }
}

#[test]
fn a_credential_that_a_test_printed_goes_nowhere() {
    let token = format!("ghp_{}", "q7Lm2Xw9Rt4Zb8Nc1Vd6Hs3Kf5Jg0PyAeUiO");
    let leak = || vec![finding(Rule::TestBroke, &format!("got {token}")).showing(&token)];
    let news = news(leak());
    let comment = comment::text(&news, &either_means());
    for text in [comment, webhook::message(&news).to_string(), commands(leak()).concat()] {
        assert!(text.contains(truegreen_secrets::REDACTED) && !text.contains(&token), "{text}");
    }
}

#[test]
fn a_comment_says_how_to_approve_only_where_that_would_do() {
    let text = |rules: &[Rule]| {
        let findings = rules.iter().map(|rule| finding(*rule, "it")).collect();
        comment::text(&news(findings), &either_means())
    };
    let weakened = text(&[Rule::CheckWeakened]);
    assert!(weakened.contains("the label `ok`") && !weakened.contains("truegreen accept"));
    for rules in [&[][..], &[Rule::StillFailing], &[Rule::CheckWeakened, Rule::TestBroke]] {
        assert!(!text(rules).contains("maintainer"), "{rules:?}");
    }
}
