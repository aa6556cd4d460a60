//! The GitHub client against the fake, with waits that are noted and not waited.

use std::cell::RefCell;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use truegreen_github::{
    Client, Commit, Error, Label, NewFile, NewPull, Remote, Result, Server, Surroundings,
};

use crate::fake_github::{APP, FakeGitHub, Fault, TOKEN};
use crate::harness::Project;

const DRAFT: NewPull = NewPull { title: "Tax", body: "", head: "tax", base: "main", draft: true };

struct Bench {
    github: FakeGitHub,
    project: Project,
    variables: Vec<(&'static str, String)>,
    gh_token: Option<&'static str>,
    told: RefCell<Vec<String>>,
    waits: RefCell<Vec<u64>>,
}

impl Surroundings for Bench {
    fn variable(&self, name: &str) -> Option<String> {
        self.variables.iter().rfind(|(known, _)| *known == name).map(|(_, value)| value.clone())
    }

    fn gh_token(&self, _: &str) -> Option<String> {
        self.gh_token.map(str::to_owned)
    }

    fn token_folder(&self) -> Option<PathBuf> {
        Some(self.project.outside("tokens"))
    }

    fn tell(&self, line: &str) {
        self.told.borrow_mut().push(line.to_owned());
    }

    fn wait(&self, time: Duration) -> Result<()> {
        self.waits.borrow_mut().push(time.as_secs());
        Ok(())
    }
}

impl Bench {
    fn new() -> Option<Self> {
        let (project, github) = FakeGitHub::hosting(Project::new(&[("src/a.txt", "a\n")]))?;
        let variables = vec![("GITHUB_API_URL", github.api()), ("GITHUB_TOKEN", TOKEN.to_owned())];
        let (told, waits) = Default::default();
        Some(Self { github, project, variables, gh_token: None, told, waits })
    }

    fn set(&mut self, name: &'static str, value: &str) {
        self.variables.push((name, value.to_owned()));
    }

    fn connect(&self) -> Result<Client<'_>> {
        let remote = Remote::parse(&format!("{}/acme/shop.git", self.github.web)).unwrap();
        Client::connect(&Server::of(&remote, self)?, &remote.slug, self)
    }

    #[track_caller]
    fn refusal(&self) -> Error {
        self.connect().err().expect("it connected")
    }

    fn count(&self, call: &str) -> usize {
        self.github.calls().iter().filter(|name| *name == call).count()
    }
}

#[test]
fn the_first_token_found_is_used_and_a_bad_one_is_named_by_its_source() {
    let Some(mut bench) = Bench::new() else { return };
    bench.gh_token = Some("stale-secret");
    let sources = ["GH_ENTERPRISE_TOKEN", "GITHUB_TOKEN", "GH_TOKEN", "GITHUB_PAT"];
    sources.into_iter().for_each(|name| bench.set(name, "stale-secret"));
    for name in sources {
        let expected = format!("GitHub does not accept the token from {name} (401)");
        assert_eq!(bench.refusal().to_string(), expected);
        bench.set(name, &format!(" {TOKEN}\r\n"));
        assert_eq!(bench.connect().unwrap().repository().default_branch, "main");
        bench.set(name, "");
    }
    assert!(bench.refusal().to_string().contains("`gh auth token`"));
    bench.gh_token = Some(TOKEN);
    assert!(bench.connect().is_ok());
    bench.gh_token = None;
    assert!(bench.refusal().hint().contains("GITHUB_CLIENT_ID"));
    bench.set("GH_TOKEN", "two\nlines");
    assert!(matches!(bench.refusal(), Error::MalformedToken("GH_TOKEN")));
    assert_eq!((bench.count("GET repository"), bench.waits.take()), (10, vec![]));
}

#[test]
fn a_host_that_only_the_remote_names_does_not_get_the_environments_token() {
    let Some(mut bench) = Bench::new() else { return };
    bench.set("GITHUB_API_URL", "");
    assert!(bench.refusal().hint().contains("set GH_HOST=127.0.0.1:"));
    assert_eq!(bench.github.calls(), [""; 0]);
    bench.gh_token = Some(TOKEN);
    assert!(bench.connect().is_ok());
    bench.gh_token = None;
    bench.set("GH_HOST", &bench.github.web.clone());
    assert!(bench.connect().is_ok());
}

#[test]
fn the_device_flow_polls_as_told_and_keeps_its_token_privately_until_it_is_revoked() {
    let Some(mut bench) = Bench::new() else { return };
    bench.set("GITHUB_TOKEN", "");
    bench.set("GITHUB_CLIENT_ID", "another-app");
    assert!(bench.refusal().to_string().contains("incorrect_client_credentials"));
    bench.set("GITHUB_CLIENT_ID", APP);
    for (error, words) in [("access_denied", "access_denied"), ("expired_token", "code expired")] {
        bench.github.delay_sign_in(&[error]);
        assert!(bench.refusal().to_string().contains(words));
    }
    bench.waits.take();
    bench.github.delay_sign_in(&["authorization_pending", "slow_down", "authorization_pending"]);
    bench.connect().unwrap();
    assert_eq!(bench.waits.take(), [1, 1, 6, 6]);
    assert!(bench.told.borrow()[0].ends_with("/login/device and enter the code WDJB-MJHT"));

    let folder = bench.project.outside("tokens");
    let file = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let modes = [&folder, &file].map(|path| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes, [0o700, 0o600]);
    bench.connect().unwrap();
    assert_eq!(bench.count("POST login/device/code"), 4);

    std::fs::write(&file, "revoked").unwrap();
    bench.connect().unwrap();
    assert_eq!(std::fs::read_to_string(file).unwrap(), TOKEN);
    assert!(!bench.told.take().concat().contains(TOKEN));
}

#[test]
fn limits_and_outages_are_waited_out_a_bounded_number_of_times() {
    let Some(bench) = Bench::new() else { return };
    let cases: [(Fault, u32, &[u64], Option<&str>); 11] = [
        (Fault::PrimaryLimit(30), 1, &[31], None),
        (Fault::PrimaryLimit(3000), 1, &[], Some("github_rate_limit")),
        (Fault::SecondaryLimit(Some(7)), 2, &[7, 7], None),
        (Fault::SecondaryLimit(None), 4, &[60, 120, 240], Some("github_rate_limit")),
        (Fault::Status(503), 3, &[1, 2, 4], None),
        (Fault::Status(500), 4, &[1, 2, 4], Some("github_unavailable")),
        (Fault::DroppedBefore, 1, &[1], None),
        (Fault::CutShort, 1, &[1], None),
        (Fault::Status(401), 1, &[], Some("github_auth")),
        (Fault::Status(403), 1, &[], Some("github_refused")),
        (Fault::Status(404), 1, &[], Some("github_refused")),
    ];
    for (fault, times, waits, code) in cases {
        bench.github.fail("GET repository", times, fault);
        let found = bench.connect().err().map(|error| error.code());
        assert_eq!((found, bench.waits.take()), (code, waits.to_vec()));
    }
}

#[test]
fn a_pull_request_is_opened_once_whatever_happens_to_the_reply() {
    let Some(bench) = Bench::new() else { return };
    let client = bench.connect().unwrap();
    let cases = [
        (Fault::DroppedAfter, 1),
        (Fault::ErrorAfter, 1),
        (Fault::CutShort, 1),
        (Fault::DroppedBefore, 2),
        (Fault::Status(502), 2),
        (Fault::SecondaryLimit(Some(1)), 2),
    ];
    for (index, (fault, posts)) in cases.into_iter().enumerate() {
        let (head, before) = (format!("feat/tax#{index}&é"), bench.count("POST pulls"));
        bench.github.advance(&head);
        bench.github.fail("POST pulls", 1, fault);
        let opened = client.open_pull(NewPull { head: &head, ..DRAFT }).unwrap();
        assert!(opened.is_new && opened.pull.draft);
        assert_eq!(bench.count("POST pulls") - before, posts);
        let again = client.open_pull(NewPull { head: &head, ..DRAFT }).unwrap();
        assert_eq!((again.is_new, again.pull.number), (false, opened.pull.number));
        assert_eq!(bench.github.open_pulls().len(), index + 1);
    }
}

#[test]
fn a_422_that_is_no_duplicate_is_reported_in_githubs_words() {
    let Some(bench) = Bench::new() else { return };
    let client = bench.connect().unwrap();
    let refusal = || client.open_pull(DRAFT).unwrap_err().to_string();
    assert!(refusal().ends_with("(422): Validation Failed: head is invalid"));
    bench.github.git("branch tax main");
    assert!(refusal().ends_with("No commits between main and tax"));
    bench.github.fail("POST pulls", 9, Fault::Status(502));
    assert!(refusal().ends_with("failed: Server Error (502)"));
    assert_eq!(bench.count("POST pulls"), 6);
}

#[test]
fn a_label_is_created_once_and_added() {
    let Some(bench) = Bench::new() else { return };
    let client = bench.connect().unwrap();
    bench.github.advance("tax");
    let number = client.open_pull(DRAFT).unwrap().pull.number;
    bench.github.fail("POST (issues/1/)?labels", 2, Fault::DroppedAfter);
    let label = Label { name: "made by", color: "ededed", description: "" };
    client.add_label(number, label).unwrap();
    client.add_label(number, label).unwrap();
    assert!(client.find_open_pull("tax").unwrap().unwrap().has_label("Made by"));
    assert_eq!(bench.count("POST labels"), 1);
}

#[test]
fn merged_pull_requests_and_their_files_are_paged_only_as_far_as_needed() {
    let Some(bench) = Bench::new() else { return };
    let Bench { github, project, .. } = &bench;
    project.sh("git mv src/a.txt src/b.txt; echo 1 >one; echo 2 >two; printf '\\0' >zero");
    let commit = project.commit();
    github.push_main(project);
    github.set(json!({"page_size": 2}));
    for days in [3.0, 1.0, 6.9, 8.0, 9.0, 10.0, 11.0, 12.0] {
        github.merged(&commit, days, json!({}));
    }
    github.merged(&commit, 2.0, json!({"is_merged": false}));
    github.merged(&commit, 2.0, json!({"base": "release"}));
    github.merged(&commit, 30.0, json!({"updated_at": Timestamp::now()}));
    github.fail_after(1, "GET pulls", 1, Fault::Status(502));

    let client = bench.connect().unwrap();
    let since = Timestamp::now() - SignedDuration::from_hours(7 * 24);
    let merged = client.merged_pulls("main", since).unwrap();
    assert_eq!(merged.iter().map(|pull| pull.number).collect::<Vec<_>>(), [2, 1, 3]);
    assert_eq!((merged[0].merge_commit_sha.as_ref(), bench.count("GET pulls")), (Some(&commit), 4));
    let files = client.pull_files(1).unwrap();
    let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
    assert_eq!(paths, ["one", "src/b.txt", "two", "zero"]);
    assert_eq!(files[0].patch.as_deref(), Some("@@ -0,0 +1 @@\n+1"));
    assert_eq!((files[1].previous_path.as_deref(), &files[3].patch), (Some("src/a.txt"), &None));

    github.set(json!({"pages_elsewhere": true}));
    assert!(client.pull_files(1).unwrap_err().to_string().contains("on another host"));
    assert_eq!(bench.count("archive"), 0);
}

#[test]
fn the_archive_comes_from_another_host_without_the_token_and_its_link_is_never_shown() {
    let Some(bench) = Bench::new() else { return };
    let client = bench.connect().unwrap();
    let head = client.branch_head("main").unwrap().unwrap();
    let file = bench.project.outside("shop.tar.gz");
    bench.github.fail("archive", 1, Fault::CutShort);
    client.download_tarball(&head, &file).unwrap();
    assert_eq!(bench.project.sh("tar -xzOf ../shop.tar.gz"), "a");

    bench.github.fail("archive", 4, Fault::DroppedBefore);
    let error = client.download_tarball(&head, &file).unwrap_err();
    let shown = format!("{error} {error:?} {:?}", bench.told.take());
    assert!(shown.contains("/tarball/") && !shown.contains("signed-archive-key"), "{shown}");
}

#[test]
fn a_commit_arrives_whole_and_a_branch_is_never_moved() {
    let Some(bench) = Bench::new() else { return };
    let client = bench.connect().unwrap();
    let head = client.branch_head("main").unwrap().unwrap();
    let content: Vec<u8> = (0..=255).collect();
    let file = NewFile { path: "tests/é b.bin".to_owned(), content, is_executable: true };
    for call in ["POST git/blobs", "POST git/trees", "POST git/commits", "POST git/refs"] {
        bench.github.fail(call, 1, Fault::DroppedAfter);
    }
    let base = client.commit(&head).unwrap().tree;
    let tree = client.create_tree(&base, std::slice::from_ref(&file)).unwrap();
    let new = Commit { tree, parents: vec![head.clone()], message: "Test".to_owned() };
    let commit = client.create_commit(&new).unwrap();
    assert_eq!(client.branch_head("test/a").unwrap(), None);
    client.create_branch("test/a", &commit).unwrap();
    client.create_branch("test/a", &commit).unwrap();
    assert_eq!(client.commit(&bench.github.git("rev-parse test/a")).unwrap(), new);

    let entries = client.tree(&new.tree).unwrap().entries;
    let listed: Vec<_> = entries.iter().map(|entry| (&*entry.path, &*entry.mode)).collect();
    assert_eq!(listed, [("src/a.txt", "100644"), ("tests/é b.bin", "100755")]);
    assert_eq!(client.blob(&entries[1].sha).unwrap(), file.content);

    bench.github.fail("POST git/refs", 1, Fault::MovedHead("test/b"));
    assert!(matches!(client.create_branch("test/b", &commit), Err(Error::BranchExists { .. })));
    assert_eq!(bench.github.git("log -1 --format=%s test/b"), "Add news");
}

#[test]
fn a_renamed_repository_is_followed_and_an_empty_one_has_no_branches() {
    let Some(bench) = Bench::new() else { return };
    bench.github.set(json!({"name": "umbrella/store"}));
    let client = bench.connect().unwrap();
    assert_eq!(client.repository().slug.to_string(), "umbrella/store");
    bench.github.git("update-ref -d refs/heads/main");
    assert_eq!(client.branch_head("main").unwrap(), None);
}

#[test]
fn the_fake_notices_what_the_description_does_not_allow() {
    let Some(bench) = Bench::new() else { return };
    let script = format!(
        "import http.client as h; c = h.HTTPConnection('{}'); \
         c.request('POST', '/api/v3/repos/acme/shop/pulls?page=1', '{{\\\"head\\\": 1, \\\"drat\\\": 1}}'); \
         c.getresponse()",
        bench.github.web.trim_start_matches("http://")
    );
    bench.project.sh(&format!("python3 -c \"{script}\""));
    bench.github.set(json!({"archived": "no"}));
    assert_eq!(bench.refusal().code(), "github_unavailable");
    let problems = bench.github.take_problems().join("\n");
    for expected in [
        "the header accept is wrong",
        "unknown parameter page",
        "'base' is a required property",
        "$.head: 1 is not of type 'string'",
        "unknown drat",
        "reply to GET repository: $.archived",
    ] {
        assert!(problems.contains(expected), "no {expected} in {problems}");
    }
}
