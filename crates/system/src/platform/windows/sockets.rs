//! Neither Python nor Node can call a socket by its path here, so none is ever opened. The types
//! only lend their methods.

use std::io;
pub use std::net::{TcpListener as Listener, TcpStream as Stream};
use std::path::Path;

pub fn listen(_: &Path) -> io::Result<Listener> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "sockets have no paths on Windows"))
}
