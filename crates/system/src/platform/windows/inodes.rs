//! What a file is, apart from its name and content. Only an open file tells.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::time::{Duration, SystemTime};

use winapi_util::file::information;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_READ_ATTRIBUTES, FILE_WRITE_ATTRIBUTES, FileBasicInfo, GetFileInformationByHandleEx,
};

use super::checked;

/// Windows counts tenths of a microsecond from 1601.
const TICKS_BEFORE_1970: i64 = 116_444_736_000_000_000;

pub(crate) fn number(path: &Path, found: &Metadata) -> u64 {
    open(path, found).and_then(information).map_or(0, |it| it.file_index())
}

/// Where the system does not say, as on FAT, that is now: nothing then passes for unchanged.
pub fn changed(path: &Path, found: &Metadata) -> SystemTime {
    let since_1970 = open(path, found).and_then(|file| change_time(&file)).ok().and_then(|ticks| {
        u64::try_from(ticks.checked_sub(TICKS_BEFORE_1970)?).ok()?.checked_mul(100)
    });
    since_1970.map_or_else(SystemTime::now, |it| SystemTime::UNIX_EPOCH + Duration::from_nanos(it))
}

pub(crate) fn is_only_name(path: &Path, file: &File) -> io::Result<bool> {
    let found = fs_err::symlink_metadata(path)?;
    let (opened, named) = (information(file)?, information(open(path, &found)?)?);
    Ok(opened.volume_serial_number() == named.volume_serial_number()
        && opened.file_index() == named.file_index()
        && opened.number_of_links() == 1)
}

pub(crate) fn set_date(path: &Path, date: SystemTime) -> io::Result<()> {
    File::options().access_mode(FILE_WRITE_ATTRIBUTES).open(path)?.set_modified(date)
}

/// The file, folder or link that `found` tells of, without getting in the way of a writer.
fn open(path: &Path, found: &Metadata) -> io::Result<File> {
    let itself = if found.is_symlink() { FILE_FLAG_OPEN_REPARSE_POINT } else { 0 };
    let mut options = File::options();
    options.access_mode(FILE_READ_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS | itself);
    options.open(path)
}

#[expect(unsafe_code, reason = "std does not give this time")]
fn change_time(file: &File) -> io::Result<i64> {
    let mut times = FILE_BASIC_INFO::default();
    let (place, size) = ((&raw mut times).cast(), size_of::<FILE_BASIC_INFO>() as u32);
    // SAFETY: the file is open, and `place` has the type and size that this class fills.
    checked(unsafe {
        GetFileInformationByHandleEx(file.as_raw_handle(), FileBasicInfo, place, size)
    })?;
    Ok(times.ChangeTime)
}
