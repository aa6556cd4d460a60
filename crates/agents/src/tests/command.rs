use super::*;

fn command(line: &str) -> Stage {
    Stage::new(Driver::Command(line.to_owned()), "")
}

/// The job holds a lock for as long as it lives, which no other process's id can be mistaken for.
const BACKGROUND_JOB: &str = r#"python3 -c "
import fcntl, os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
fcntl.flock(os.open('../held', os.O_CREAT | os.O_WRONLY), fcntl.LOCK_EX)
os.fork() or time.sleep(600)""#;

fn background_job_is_gone(stage: &Stage) {
    let held = std::fs::File::open(stage.path("held")).unwrap();
    held.try_lock().unwrap();
}

#[test]
fn it_gets_its_role_its_folder_and_the_earlier_exchange_but_nothing_withheld() {
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
    let line =
        r#"cat >../prompt; echo aside >&2; printf "$TRUEGREEN_ROLE ${PWD##*/} $CARGO_PKG_NAME.""#;
    let mut stage = command(line);
    assert_eq!(stage.ask("one $(touch x)").unwrap(), "implementer work .");
    assert_eq!([stage.read("prompt"), stage.read("log")], ["one $(touch x)", "aside\n"]);
    stage.ask("two").unwrap();
    let prompt = stage.read("prompt");
    assert!(prompt.contains("one $(touch x)") && prompt.ends_with("two"), "{prompt}");
}

#[test]
fn a_prompt_larger_than_a_pipe_blocks_neither_side() {
    let prompt = "é".repeat(1 << 20);
    assert!(command("cat").ask(&prompt).unwrap() == prompt);
    assert_eq!(command("printf unread").ask(&prompt).unwrap(), "unread");
}

#[test]
fn a_reply_in_utf_16_or_with_a_byte_order_mark_reads_like_any() {
    for line in [r"printf '\377\376{\000}\000'", r"printf '\357\273\277{}'"] {
        assert_eq!(command(line).ask("").unwrap(), "{}");
    }
}

#[test]
fn a_failure_is_no_reply_whatever_was_printed() {
    command("echo {}; echo no key >&2; exit 3").fails("", "it exited with 3: no key");
    command("echo {}; kill -9 $$").fails("", "it exited with 137");
    command("no-such-agent-program").fails("", "is unavailable: it exited with 127");
    command("yes").fails("", "over the limit of 8 MiB");
}

#[test]
fn a_hang_ends_at_the_time_limit() {
    let mut stage = command("echo {}; sleep 600");
    stage.time_limit = Duration::from_secs(1);
    assert_eq!(stage.ask(""), Err(Fault::TimedOut { seconds: 1 }));
}

#[test]
fn what_it_started_is_gone_when_the_reply_is_returned() {
    let mut stage = command(&format!("{BACKGROUND_JOB}; printf done"));
    assert_eq!(stage.ask("").unwrap(), "done");
    background_job_is_gone(&stage);
}
