//! What each language's or build tool's folder has to answer.

use truegreen_core::Files;

use crate::graph::Manifest;
use crate::layout::Folder;
use crate::{Detected, Invocation, Site};

pub(crate) trait Ecosystem: Sync {
    fn name(&self) -> &'static str;

    /// The values of `toolchain` that it answers to.
    fn toolchains(&self) -> &'static [&'static str];

    /// The folders that hold a project of this kind, outermost first.
    fn roots(&self, files: &dyn Files) -> Vec<String>;

    /// Further projects within one of those, which can be tiers of their own.
    fn members(&self, _folder: &Folder<'_>) -> Vec<String> {
        Vec::new()
    }

    /// Whether a tier that the config puts in the folder holds a project of this kind.
    fn is_root(&self, folder: &Folder<'_>) -> bool {
        self.roots(folder.files).iter().any(|root| root == folder.root)
    }

    /// Projects of this kind whose tests it has no runner for, which a verdict then names as left out.
    fn unrun_roots(&self, _files: &dyn Files) -> Vec<String> {
        Vec::new()
    }

    /// Without one, a project is linked to others only by the relative paths in its files.
    fn manifest(&self, _folder: &Folder<'_>) -> Manifest {
        Manifest::default()
    }

    /// `toolchain` overrides the choice of test runner.
    fn detect(&self, folder: &Folder<'_>, toolchain: Option<&str>) -> Detected;

    fn is_test_file(&self, path: &str) -> bool;

    /// Changes when the installed tools or packages do.
    fn stamp(&self, folder: &Folder<'_>) -> String;

    fn side_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// Words by which a failure shows that a test names or calls something that is not there.
    fn signs_of_a_bad_call(&self) -> &'static [&'static str] {
        &[]
    }

    /// What a file declares, where the base can only run on the working tree's installed packages.
    fn shared_dependencies(&self, _files: &dyn Files, _path: &str) -> Vec<String> {
        Vec::new()
    }

    /// Why tests would not see one of the `changed` files, which start at the folder, until a person builds it.
    fn unbuilt(&self, _folder: &Folder<'_>, _changed: &[&str]) -> Option<String> {
        None
    }

    /// What keeps any step in a scratch tree away from the working tree's code and build output.
    fn isolate(&self, _site: &Site<'_>, _invocation: &mut Invocation) {}

    /// How a step that has run got past that, if it did.
    fn leak(&self, _site: &Site<'_>) -> Option<String> {
        None
    }
}
