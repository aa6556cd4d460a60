//! What each system's side must do alike.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use tempfile::TempDir;

use super::group::Group;
use super::*;
use crate::{Stamp, is_held, relative, remove_tree, which};

#[test]
fn a_lock_keeps_out_a_second_taker_and_no_reader() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("lock");
    let mut file = File::create(&path).unwrap();
    assert!(!is_held(&path));
    locks::take(&file).unwrap();
    write!(file, "7").unwrap();
    assert!(is_held(&path));
    assert_eq!(fs::read_to_string(&path).unwrap(), "7");

    let [first, second] = [(); 2].map(|()| locks::for_folder(folder.path()).unwrap());
    locks::try_take(&first).unwrap();
    assert!(matches!(locks::try_take(&second), Err(fs::TryLockError::WouldBlock)));
}

#[test]
fn a_tree_with_a_read_only_file_is_removed_and_what_it_links_to_stays() {
    let top = TempDir::new().unwrap();
    let [kept, tree] = ["kept", "tree"].map(|name| top.path().join(name));
    fs::create_dir(&kept).and(fs::create_dir(&tree)).unwrap();
    fs::write(kept.join("file"), "kept").unwrap();
    links::create("../kept/file", tree.join("link")).unwrap();
    assert_eq!(fs::read_to_string(tree.join("link")).unwrap(), "kept");
    assert!(links::create(&kept, tree.join("link")).is_err());
    fs::write(tree.join("frozen"), "").unwrap();
    modes::set(&tree.join("frozen"), 0o444).unwrap();
    inodes::set_date(&tree.join("frozen"), SystemTime::now()).unwrap();

    remove_tree(&tree).unwrap();
    assert!(!tree.exists() && kept.join("file").exists());
}

#[test]
fn a_write_that_keeps_size_and_date_changes_the_stamp() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("a");
    let write = |text| {
        // Longer than a tick of any file system's clock.
        std::thread::sleep(Duration::from_millis(30));
        fs::write(&path, text).unwrap();
        inodes::set_date(&path, SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30)).unwrap();
        Stamp::of(&path)
    };
    let first = write("one");
    assert_eq!(Stamp::of(&path), first);
    assert_ne!(write("two"), first);
}

#[test]
fn a_program_is_found_by_its_bare_name_and_its_path_has_forward_slashes() {
    let program = names::canonical(std::env::current_exe().unwrap()).unwrap();
    let (name, folder) = (program.file_stem().unwrap(), program.parent().unwrap());
    assert_eq!(which(name.to_str().unwrap(), folder.as_os_str()), Some(program.clone()));
    assert!(!program.to_string_lossy().contains('?'));
    assert_eq!(relative(folder, &folder.join("a").join("b")), "a/b");
    assert!(names::is_stream(Path::new(if cfg!(windows) { "NUL" } else { "/dev/stdout" })));
    assert!(!names::is_stream(&program));
}

/// This test is also the member, and the child that the member leaves behind.
#[test]
fn a_group_ends_with_what_its_member_left_running() {
    const PART: &str = "TRUEGREEN_TEST_PART";
    let playing = |part: &str| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_group_ends_with", "--nocapture"]).env(PART, part);
        command
    };
    match std::env::var(PART).as_deref() {
        Ok("member") => return playing("child").spawn().map(drop).unwrap(),
        Ok(_) => {
            writeln!(std::io::stdout(), "\nrunning on").unwrap();
            std::thread::sleep(Duration::from_secs(600));
            return writeln!(std::io::stdout(), "survived").unwrap();
        }
        Err(_) => {}
    }
    let mut member = playing("member");
    member.stdout(Stdio::piped());
    let (mut group, mut member) = Group::spawn(member, None).unwrap();
    let mut output = BufReader::new(member.stdout.take().unwrap());
    assert!(output.by_ref().lines().any(|line| line.unwrap().ends_with("running on")));
    assert_eq!(processes::exit_code(member.wait().unwrap()), 0);
    group.end();
    assert!(!std::io::read_to_string(output).unwrap().contains("survived"));
}
