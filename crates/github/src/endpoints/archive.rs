//! A commit's files, as one download.

use std::io::{Read, Write};
use std::path::Path;

use super::encoded;
use crate::http::Call;
use crate::retry::Repeat;
use crate::{Client, Result};

impl Client<'_> {
    /// Saves the `.tar.gz` of `commit`, which has one top folder. It honours `export-ignore` and `export-subst`, so
    /// only [`Client::tree`] says exactly what the commit holds.
    pub fn download_tarball(&self, commit: &str, to: &Path) -> Result<()> {
        let call = Call::get(self.url(&format!("tarball/{}", encoded(commit))));
        self.api.exchange(&call, Repeat::Freely, |reply| {
            let (mut body, mut file) = (reply.into_body().into_reader(), fs_err::File::create(to)?);
            let mut buffer = vec![0; 1 << 16];
            // Not `io::copy`: a failure to read is worth another try, and one to write is not.
            loop {
                match body.read(&mut buffer).map_err(|error| call.lost(error.into()))? {
                    0 => return Ok(()),
                    length => file.write_all(&buffer[..length])?,
                }
            }
        })
    }
}
