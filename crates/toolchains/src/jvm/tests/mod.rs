//! Plans from a project's files, and reports from what the tools write.

mod plans;
mod reports;

use truegreen_core::MemoryFiles;

use crate::DetectedTier;
use crate::tests::WellStocked;

const TEST: &str = "src/test/java/com/example/CartTest.java";

fn files(files: &[(&str, &str)]) -> MemoryFiles {
    files.iter().copied().collect()
}

fn tiers(project: &[(&str, &str)]) -> Vec<DetectedTier> {
    crate::detect(&files(project), &WellStocked)
}
