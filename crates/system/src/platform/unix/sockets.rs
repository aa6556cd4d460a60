//! Sockets that have a path, and so are private to whoever can enter its folder.

use std::io;
pub use std::os::unix::net::{UnixListener as Listener, UnixStream as Stream};
use std::path::Path;

pub fn listen(path: &Path) -> io::Result<Listener> {
    Listener::bind(path)
}
