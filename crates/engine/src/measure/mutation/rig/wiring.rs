//! Writes the switches, or one mutant, into a rig's tree, and builds it.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use truegreen_core::{Diagnostic, Ending, paths};
use truegreen_syntax::mutants::{self, Blame, Wired};
use truegreen_system::{Scratch, os_path};

use super::{Mutant, Rig, Sitting, Source};
use crate::Result;
use crate::measure::attempt::Attempt;
use crate::measure::base::builds_before;

/// Of taking out what does not compile. Compilers report only some errors at a time.
const MOST_ROUNDS: usize = 12;

impl<'a> Rig<'a> {
    /// Wires in all that compile. Returns the step that fails regardless, if one does.
    pub(in super::super) fn wire(&mut self) -> Result<Option<String>> {
        for round in 1.. {
            let files = self.lay_out(None)?;
            let failure = match self.build()? {
                None => self.compile()?,
                failure => failure,
            };
            let Some((step, errors)) = failure else { break };
            if self.wired.is_empty() {
                return Ok(Some(step));
            }
            let before = self.wired.len();
            for place in errors.iter().filter_map(|error| error.location.as_ref()) {
                let file = files.get(place.path.as_str()).zip(place.line);
                match file.and_then(|(wired, line)| wired.blame(line)) {
                    Some(Blame::Mutant(id)) => {
                        _ = (self.wired.remove(&id), self.unviable.insert(id))
                    }
                    Some(Blame::Switch(id)) => _ = self.wired.remove(&id),
                    None => {}
                }
            }
            if self.wired.len() == before || round == MOST_ROUNDS {
                self.wired.clear();
            }
        }
        Ok(None)
    }

    /// As `build`, for the wired files of a runner that builds as it tests.
    fn compile(&self) -> Result<Option<(String, Vec<Diagnostic>)>> {
        let (tier, step) = (self.sitting.tier, self.step);
        let wired = self.mutants.iter().filter(|mutant| self.wired.contains(&mutant.id));
        let inner = wired.filter_map(|it| Path::new(&it.source.path).strip_prefix(&tier.root).ok());
        let folders: Vec<_> =
            inner.map(|it| paths::folder(&it.to_string_lossy()).to_owned()).collect();
        let Some(invocation) = step.runner.compiling(&folders).filter(|_| !folders.is_empty())
        else {
            return Ok(None);
        };
        let run = self.attempt(self.sitting.time_for(step))?.run_without_log(invocation)?;

        let mut errors = step.runner.compile_errors(&run.report);
        for place in errors.iter_mut().flat_map(|error| &mut error.location) {
            place.path = tier.path_of(&place.path);
        }
        Ok((!errors.is_empty()).then(|| (step.step.name.clone(), errors)))
    }

    /// Returns the step that failed, with its errors.
    pub(super) fn build(&mut self) -> Result<Option<(String, Vec<Diagnostic>)>> {
        let Sitting { tree, tier, .. } = *self.sitting;
        let builds = builds_before(&tree.lab.plan.tiers, tier, self.step)
            .filter(|(owner, it)| it.leaves_output || (it.blocks && owner.name == tier.name))
            .chain(self.compilers.iter().map(|compiler| (tier, compiler)));
        for (owner, build) in builds.filter(|_| !self.is_built) {
            let attempt = Attempt::new(tree, owner, build, self.sitting.time_for(build))?;
            let mut run = attempt.run_without_log(build.runner.invocation(&attempt.site(), &[]))?;

            if run.ending != Ending::Exited(0) {
                run.report.diagnostics.retain(|found| found.is_error);
                return Ok(Some((build.step.name.clone(), run.report.diagnostics)));
            }
        }
        self.is_built = true;
        Ok(None)
    }

    /// Writes each file with its switches in, or with the one mutant that is to be `written`.
    pub(super) fn lay_out(
        &mut self,
        written: Option<Mutant<'_>>,
    ) -> Result<BTreeMap<&'a str, Wired>> {
        let (mut files, mut texts) = (BTreeMap::new(), BTreeMap::new());
        for own in self.mutants.chunk_by(|a, b| a.source.path == b.source.path) {
            let Source { path, text, language, .. } = own[0].source;
            let wired = own.iter().filter(|mutant| self.wired.contains(&mutant.id));
            let wired: Vec<_> = wired.map(|mutant| (mutant.id, mutant.candidate)).collect();
            let text = match written.filter(|mutant| mutant.source.path == *path) {
                Some(mutant) => mutant.candidate.applied(text),
                None if wired.is_empty() => text.clone(),
                None => {
                    let runtime = self.board.runtime(*language, path, text);
                    texts.extend(runtime.beside);
                    let wired = mutants::wire(*language, text, &wired, &runtime.inline);
                    files.entry(path.as_str()).or_insert(wired).text.clone()
                }
            };
            texts.insert(path.clone(), text);
        }
        for (path, _) in self.texts.iter().filter(|(path, _)| !texts.contains_key(*path)) {
            self.scratch().remove(path)?;
        }
        self.texts.retain(|path, _| texts.contains_key(path));
        texts.into_iter().try_for_each(|(path, text)| self.write(&path, text))?;
        self.written = written.map(|mutant| mutant.id);
        Ok(files)
    }

    pub(super) fn write(&mut self, path: &str, text: String) -> Result<()> {
        if self.texts.get(path) == Some(&text) {
            return Ok(());
        }
        let mode = self.sitting.tree.lab.survey.subject.mode(path);
        self.scratch().write(path, text.as_bytes(), mode)?;
        // Where times are kept to the second, a build of the same second would pass for fresh.
        let written = os_path(self.scratch().on_disk(), path).metadata()?.modified()?;
        if written.duration_since(std::time::UNIX_EPOCH).is_ok_and(|it| it.subsec_nanos() == 0) {
            std::thread::sleep(Duration::from_secs(1));
            self.scratch().write(path, text.as_bytes(), mode)?;
        }
        self.texts.insert(path.to_owned(), text);
        self.is_built = false;
        Ok(())
    }

    fn scratch(&self) -> &Scratch {
        self.sitting.tree.scratch.as_ref().expect("mutants go only into a scratch tree")
    }
}
