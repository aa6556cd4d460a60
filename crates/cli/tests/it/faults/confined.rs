//! Short of room, or of rights. Each disk and limit is in a namespace of the test's own.

use super::trial::{Trial, assert_among, ending, files};
use super::{commands, sample};
use crate::harness::{Ran, skip};
use crate::samples::{one_step, shell_project};

/// Runs a command with the folder `$1` on a disk that has `$2` pages free, and copies it back.
const ON_A_FULL_DISK: &str = r#"
folder=$OUTSIDE/$1 pages=$2 disk=$OUTSIDE/disk; shift 2
mkdir -p "$disk"; mount -t tmpfs -o size=4m tmpfs "$disk"
cp -a "$folder" "$disk/content"
cat /dev/zero > "$disk/ballast" 2> /dev/null || truncate -s "-$((pages * $(getconf PAGESIZE)))" "$disk/ballast"
mount --bind "$disk/content" "$folder"
status=0; (cd "$OUTSIDE/my shop" && exec "$@") || status=$?
cd /; umount -l "$folder"; rm -rf "$folder"; cp -a "$disk/content" "$folder"
exit $status
"#;

const WITH_A_READ_ONLY_HOME: &str = r#"mount --bind -o ro "$HOME" "$HOME"; exec "$@""#;

const WITHOUT_NAMESPACES: &str = r#"
echo 0 | tee /proc/sys/user/max_mnt_namespaces > /proc/sys/user/max_user_namespaces
if unshare -m true 2> /dev/null; then exit 99; fi
exec "$@""#;

fn has_namespaces() -> bool {
    let probe = std::process::Command::new("unshare").args(["-rm", "true"]).output();
    probe.is_ok_and(|probe| probe.status.success()) || skip("mount namespaces are forbidden")
}

fn confined(trial: &Trial, script: &str, arguments: &[&str]) -> Ran {
    trial.reset();
    trial.run(&[&["unshare", "-rm", "sh", "-ec", script, "sh"], arguments].concat())
}

/// The run ends as an undisturbed one does, or else gives no result and says why.
fn on_full_disks(trial: &Trial, folders: &[&str], by_default: usize) {
    for folder in folders {
        for pages in sample([0, 1, 2, 3, 5, 8, 12, 20, 40], by_default) {
            let fault = format!("{pages} pages free for {folder}");
            let ran = confined(trial, ON_A_FULL_DISK, &[folder, &pages.to_string()]);
            if ending(&ran) != ending(&trial.ending) {
                let says_why =
                    ["space", "cannot be written"].iter().any(|it| ran.stdout.contains(it));
                assert!(ran.code == 2 && says_why, "{fault}: {ran:#?}");
            }
            trial.recovers_from(&fault);
        }
    }
}

#[test]
fn a_full_disk_costs_a_check_its_verdict_and_never_changes_it() {
    if has_namespaces() {
        on_full_disks(&commands::check(), &["home", "tmp", "my shop"], 3);
    }
}

#[test]
fn a_full_disk_leaves_the_users_files_whole() {
    if has_namespaces() {
        on_full_disks(&commands::baseline_update(), &["home", "my shop"], 1);
        on_full_disks(&commands::install(), &["my shop"], 3);
        for trial in commands::learn_approve() {
            on_full_disks(&trial, &["home", "my shop"], 1);
        }
    }
}

#[test]
fn a_workflow_that_runs_out_of_room_resumes() {
    if has_namespaces() {
        on_full_disks(&commands::flow_tdd(), &["home", "tmp"], 1);
    }
}

#[test]
fn a_failure_at_the_base_for_want_of_room_excuses_nothing() {
    if !has_namespaces() {
        return;
    }
    // It fails alike on both sides: here for the change, and at the base for the disk.
    let step = "{ grep -q one data && head -c 600000 /dev/zero > ballast; } 2> /dev/null && rm ballast || { echo no; false; }";
    let project = one_step("check", step, "");
    project.write("data", "two\n");
    let trial = Trial::new(project, &["check"], None);
    assert_eq!(trial.ending.each("/violations", "rule"), ["step_failed"]);
    confined(&trial, ON_A_FULL_DISK, &["tmp", "100"]).fails_as("io", 2).says("space");
    trial.recovers_from("a full disk at the base");
}

#[test]
fn a_read_only_home_still_has_its_task_on_a_new_branch() {
    if !has_namespaces() {
        return;
    }
    let project = commands::with_a_hidden_failure();
    project.sh("git switch -qc other");
    let trial = Trial::new(project, &["check", "--task"], None);
    let ran = confined(&trial, WITH_A_READ_ONLY_HOME, &[]).says("no receipt was kept");
    assert!(ran.code != 0 && ending(&ran) == ending(&trial.ending), "{}", ran.stdout);
    assert_eq!(trial.project.sh("ls \"$TMPDIR\""), "");
    trial.recovers_from("a read-only home");
}

#[test]
fn what_needs_a_read_only_home_is_refused_and_the_rest_is_done() {
    if !has_namespaces() {
        return;
    }
    let global = ["install", "--host", "claude", "--scope", "global"];
    let refused = [&["begin"][..], &["flow", "review"], &global];
    for trial in refused.map(|arguments| Trial::new(shell_project(), arguments, None)) {
        let ran = confined(&trial, WITH_A_READ_ONLY_HOME, &[]);
        assert!(ran.code == 2 && ran.at("/error/message").contains("writ"), "{ran:#?}");
        assert_among(&files(&trial.project), &[&trial.before], "a read-only home");
    }
    for trial in [commands::baseline_update(), commands::install()] {
        assert_eq!(confined(&trial, WITH_A_READ_ONLY_HOME, &[]).code, 0);
        assert_among(&files(&trial.project), &[&trial.after], "a read-only home");
    }
}

#[test]
fn a_system_that_forbids_namespaces_gives_the_same_verdict() {
    if has_namespaces() {
        let trial = commands::check();
        assert_eq!(ending(&confined(&trial, WITHOUT_NAMESPACES, &[])), ending(&trial.ending));
    }
}

/// Root may write anywhere, and so would pass over a read-only file or folder.
#[test]
fn an_ordinary_user_gets_the_same_results() {
    if !has_namespaces() {
        return;
    }
    let as_a_user = ["unshare", "--map-user=1000", "--map-group=1000"];
    let [new, ..] = commands::learn_approve();
    let slow = super::is_in_full().then(commands::flow_tdd);
    for trial in [commands::check(), commands::install(), new].iter().chain(&slow) {
        trial.reset();
        assert_eq!(ending(&trial.run(&as_a_user)), ending(&trial.ending));
        assert_among(&files(&trial.project), &[&trial.after], "an ordinary user");
        assert_eq!(trial.project.sh("ls \"$TMPDIR\""), "");
    }

    let locking =
        "mkdir -p \"$TRUEGREEN_OUT/a/b\"; chmod 0 \"$TRUEGREEN_OUT/a\"; ! touch sealed/file";
    let project =
        one_step("check", &format!("chmod a-w sealed; {locking} && grep -q one data"), "");
    project.write("sealed/kept", "");
    project.commit();
    project.write("data", "two\n");
    let mut check = project.command(as_a_user[0]);
    check.args(&as_a_user[1..]).args([env!("CARGO_BIN_EXE_truegreen"), "check", "--json"]);
    Ran::from(check.output().unwrap()).is("STOP", &["step_failed"]).says("passed at the base");
    assert_eq!(project.sh("chmod u+w sealed; ls \"$TMPDIR\"; find \"$HOME\" -name 'out-*'"), "");
}
