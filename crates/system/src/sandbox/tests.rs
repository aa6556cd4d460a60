//! Every attempt is aimed at a file, process or loopback server that the test itself made.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::UnixListener;
use std::process::Stdio;

use tempfile::TempDir;

use super::*;

/// A home with a secret, a tree to work in, and a shelf to read with a secret of its own.
struct Site {
    root: PathBuf,
    _holder: TempDir,
}

impl Site {
    fn new() -> Self {
        let holder = TempDir::with_prefix("sandbox").unwrap();
        let root = holder.path().canonicalize().unwrap();
        for file in ["home/token", "tree/a", "tree/frozen/b", "shelf/book", "shelf/keys/key"] {
            fs_err::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs_err::write(root.join(file), "text").unwrap();
        }
        symlink(root.join("shelf/keys"), root.join("shelf/shortcut")).unwrap();
        Self { root, _holder: holder }
    }

    /// A sandbox of each kind that this machine has. In CI it must have both.
    fn sandboxes(&self) -> Vec<Sandbox> {
        let tools = std::env::var_os("TRUEGREEN_TEST_TOOLS").map(PathBuf::from);
        let own = tools.map(|tools| Means::Bubblewrap(tools.join("bwrap/bin/bwrap")));
        let found = [own.filter(Means::works).or_else(Means::bubblewrap), Means::landlock()];
        if found.contains(&None) {
            assert!(std::env::var_os("CI").is_none(), "a sandbox is missing: {found:?}");
            _ = writeln!(std::io::stderr(), "SKIPPED in part: a sandbox is missing: {found:?}");
        }
        let each = found.into_iter().flatten().map(|means| {
            let mut sandbox = Sandbox::new(means);
            sandbox.show_programs();
            sandbox.variables.insert("PATH".to_owned(), "/usr/local/bin:/usr/bin:/bin".to_owned());
            sandbox.set(self.root.join("tree"), Access::Write);
            sandbox.set(self.root.join("shelf"), Access::Read);
            sandbox.set(self.root.join("shelf/keys"), Access::Hidden);
            sandbox
        });
        each.collect()
    }

    fn can(&self, sandbox: &Sandbox, line: &str) -> bool {
        succeeds(sandbox.command("bash", &self.root.join("tree")).unwrap(), line)
    }
}

fn succeeds(mut shell: Command, line: &str) -> bool {
    shell.args(["-c", line]).stdin(Stdio::null()).output().unwrap().status.success()
}

#[test]
fn it_reads_and_writes_only_what_is_listed() {
    let site = Site::new();
    for sandbox in site.sandboxes() {
        for (line, is_allowed) in [
            ("echo new >new && mkdir -p d && mv new d/ && rm -r d && echo >/dev/null", true),
            ("grep -q text ../shelf/book", true),
            ("grep -q text ../home/token", false),
            ("grep -q text ../shelf/keys/key", false),
            ("grep -q text ../shelf/shortcut/key", false),
            ("ln -sf ../home/token link && grep -q text link", false),
            ("ln -f ../shelf/book hard && echo more >>hard", false),
            ("echo more >>../shelf/book", false),
            ("truncate -s 0 ../shelf/book", false),
            ("rm ../shelf/book", false),
            ("echo new >../home/new", false),
        ] {
            assert_eq!(site.can(&sandbox, line), is_allowed, "{line} in {:?}", sandbox.means);
        }
        assert_eq!(fs_err::read_to_string(site.root.join("shelf/book")).unwrap(), "text");
    }
}

#[test]
fn the_innermost_rule_decides() {
    let site = Site::new();
    for mut sandbox in site.sandboxes() {
        sandbox.set("/", Access::Read);
        sandbox.set(site.root.join("tree/frozen"), Access::Read);
        sandbox.set(site.root.join("home/token"), Access::Hidden);
        assert!(site.can(&sandbox, "echo text >a && grep -q text frozen/b"));
        assert!(!site.can(&sandbox, "echo more >>frozen/b"), "{:?}", sandbox.means);
        assert!(!site.can(&sandbox, "grep -q text ../home/token"), "{:?}", sandbox.means);
    }
}

#[test]
fn it_sees_no_variable_that_is_not_passed_on_even_through_another_process() {
    let site = Site::new();
    let mut neighbour = Command::new("cat");
    let mut neighbour = neighbour.env("SAMPLE_TOKEN", "1").stdin(Stdio::piped()).spawn().unwrap();
    let pry = format!("grep -q SAMPLE_TOKEN /proc/{}/environ", neighbour.id());
    assert!(succeeds(Command::new("bash"), &pry));
    for mut sandbox in site.sandboxes() {
        assert!(!site.can(&sandbox, &pry), "{:?}", sandbox.means);
        assert!(site.can(&sandbox, "test -z \"$CARGO_PKG_NAME\""));
        sandbox.passed = Some(vec!["CARGO_PKG_NAME".to_owned()]);
        assert!(site.can(&sandbox, "test -n \"$CARGO_PKG_NAME\""));
    }
    neighbour.wait().unwrap();
}

#[test]
fn it_reaches_the_network_only_when_allowed() {
    let site = Site::new();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let connect = format!("echo >/dev/tcp/127.0.0.1/{}", tcp.local_addr().unwrap().port());
    let send =
        |word| format!("echo {word} >/dev/udp/127.0.0.1/{}", udp.local_addr().unwrap().port());
    for mut sandbox in site.sandboxes() {
        assert!(!site.can(&sandbox, &connect), "{:?}", sandbox.means);
        site.can(&sandbox, &send("shut"));
        sandbox.has_network = true;
        assert!(site.can(&sandbox, &connect) && site.can(&sandbox, &send("open")));
        let mut first = [0; 4];
        udp.recv(&mut first).unwrap();
        assert_eq!(&first, b"open", "{:?}", sandbox.means);
    }
}

#[test]
fn it_reaches_no_unix_socket_outside_even_under_the_oldest_landlock() {
    let site = Site::new();
    let socket = site.root.join("home/agent");
    let _listener = UnixListener::bind(&socket).unwrap();
    let connect = format!(
        "perl -MSocket -e 'socket(S, AF_UNIX, SOCK_STREAM, 0) && connect(S, pack_sockaddr_un(\"{}\")) or die'",
        socket.display()
    );
    assert!(succeeds(Command::new("bash"), &connect));
    for sandbox in site.sandboxes() {
        assert!(!site.can(&sandbox, &connect), "{:?}", sandbox.means);
        if sandbox.means == Means::Landlock {
            let old = || {
                let mut shell = Command::new("bash");
                platform::landlock::enter_under(&sandbox, &mut shell, ::landlock::ABI::V3).unwrap();
                shell
            };
            assert!(succeeds(old(), "perl -MSocket -e 1") && !succeeds(old(), &connect));
        }
    }
}

#[test]
fn programs_come_without_the_credentials_beside_them() {
    let site = Site::new();
    let home = site.root.join("home");
    for file in [".cargo/credentials.toml", ".local/lib/node_modules/a", "venv/pyvenv.cfg"] {
        fs_err::create_dir_all(home.join(file).parent().unwrap()).unwrap();
        fs_err::write(home.join(file), "").unwrap();
    }
    fs_err::create_dir(home.join("venv/bin")).unwrap();
    symlink(home.join("python/bin/python3"), home.join("venv/bin/python")).unwrap();
    let path = [".cargo/bin", ".local/bin", "venv/bin", "bin", ""].map(|it| home.join(it));
    let shown = programs::folders(&std::env::join_paths(path).unwrap(), Some(&home));
    let is_shown = |file: &str| shown.iter().any(|folder| home.join(file).starts_with(folder));
    assert!([".cargo/bin/cargo", "venv/lib/a", "python/lib/os.py"].into_iter().all(is_shown));
    assert!(![".cargo/credentials.toml", ".local/share/key", "token"].into_iter().any(is_shown));

    let key = site.root.join("shelf/keys/key");
    fs_err::set_permissions(&key, std::fs::Permissions::from_mode(0o640)).unwrap();
    assert!(programs::private_files(&site.root.join("shelf")).iter().any(|it| key.starts_with(it)));
}
