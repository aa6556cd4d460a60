//! Test files whose place a build file fixes. The replay has the change's build files, so such a
//! file can neither go away nor go back to where it was.

use truegreen_core::Files;

use crate::paths;
use crate::source::listed;

/// What CMake compiles or reads, often by a name that it computes.
const OF_CMAKE: &str = "c cc cpp cxx h hh hpp hxx cmake in";

/// Whether the build fails without the file.
pub(crate) fn is_required(path: &str, files: &dyn Files) -> bool {
    let mut lists =
        paths::ancestors(path).filter_map(|it| files.text(&paths::join(it, "CMakeLists.txt")));
    let is_compiled = listed(OF_CMAKE, paths::extension(path));
    lists.any(|text| is_compiled || text.contains(paths::name(path)))
        || (listed("fs fsi", paths::extension(path)) && project_of(path, files).is_some())
}

/// Whether a file that moved has to stay where it is now.
pub(crate) fn has_to_stay([base, new]: [&str; 2], [before, after]: [&dyn Files; 2]) -> bool {
    base == new || is_required(new, after) || project_of(base, before) != project_of(new, after)
}

/// What stands in for a required file that the change added, if it cannot stay as it is. Tests
/// that moved into it would be defined twice.
pub(crate) fn stand_in(path: &str, files: &dyn Files) -> Option<String> {
    let text = files.text(path).filter(|_| listed("cc cpp cxx", paths::extension(path)))?;
    let has_tests =
        text.lines().any(|line| line.starts_with("TEST") || line.starts_with("SCENARIO"));
    (has_tests && !text.contains("main(") && !text.contains("_MAIN")).then(String::new)
}

/// The folder of the nearest .NET project, which compiles all that lies under it.
fn project_of<'a>(path: &'a str, files: &dyn Files) -> Option<&'a str> {
    let projects =
        files.paths().iter().filter(|it| listed("csproj fsproj vbproj", paths::extension(it)));
    let folders = Vec::from_iter(projects.map(|it| paths::folder(it)));
    paths::ancestors(path).find(|folder| folders.contains(folder))
}
