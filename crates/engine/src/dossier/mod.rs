//! Gathers what `--output` and `report` show, from what a run kept of the tree that it judged.

mod diff;
mod history;
mod redaction;

use std::path::{Path, PathBuf};

pub(crate) use diff::diffs;
pub(crate) use history::add_run;
use truegreen_core::dossier::{Currency, Dossier, Particulars};
use truegreen_core::{Evidence, Verdict};
use truegreen_system::{Shelf, clear_output, real_path, try_output};

use crate::survey::{Against, Side, Survey};
use crate::{Engine, Error, Result, record};

impl Engine {
    /// Of a verdict that a check has just given.
    pub fn dossier(&self, verdict: &Verdict) -> Dossier {
        let kept = record::kept(self.project.store(), Some(&verdict.receipt));
        let is_valid = kept.as_ref().is_none_or(|kept| kept.is_valid);
        let currency = if is_valid { Currency::Current } else { Currency::EditedDuring };
        self.gather(verdict.clone(), kept.and_then(|kept| kept.particulars), currency)
    }

    /// Of the last check, whatever has happened to the files since. Runs nothing.
    pub fn last_dossier(&self) -> Result<Dossier> {
        let kept = record::kept(self.project.store(), None)
            .ok_or_else(|| Error::NoResult("it has not been checked".to_owned()))?;
        let working = Side::working(&self.project, self.project.working_snapshot()?.into());
        let currency = match () {
            () if !kept.is_valid => Currency::EditedDuring,
            () if kept.verdict.receipt.tree != working.id => Currency::EditedSince,
            () => Currency::Current,
        };
        let mut verdict = kept.verdict;
        if currency == Currency::Current {
            let mut policy = working.config_or_defaults()?.0.policy;
            policy.acceptances = self.acceptances()?;
            verdict = self.brought_up_to_date(verdict, &policy)?;
        }
        Ok(self.gather(verdict, kept.particulars, currency))
    }

    /// An audit's verdict, and its dossier.
    pub fn audit_with_dossier(&self, against: &Against) -> Result<(Verdict, Dossier)> {
        let survey = Survey::take(&self.project, against)?;
        let particulars = Particulars::new(diffs(&survey), &Evidence::default());
        let verdict = self.audit_of(&survey)?;
        Ok((verdict.clone(), self.gather(verdict, Some(particulars), Currency::Current)))
    }

    fn gather(
        &self,
        verdict: Verdict,
        particulars: Option<Particulars>,
        currency: Currency,
    ) -> Dossier {
        let project = self.project.root().file_name().unwrap_or_default().to_string_lossy().into();
        let runs = history::runs(self.project.store());
        let (baselines, changelog) = history::baselines(&self.project);
        let dossier =
            Dossier { project, verdict, particulars, currency, runs, baselines, changelog };
        redaction::redacted(dossier)
    }

    /// Where `report` writes unless it is told: outside the project.
    pub fn usual_report_file(&self) -> PathBuf {
        self.project.store().folder(Shelf::Cache).join("report.html")
    }

    /// Refuses a file that cannot or must not be written, and then removes those of an earlier run.
    pub fn make_room_for(&self, files: &[&Path], inputs: &[PathBuf]) -> Result<()> {
        let tracked = self.project.first_tracked(files)?;
        for (index, file) in files.iter().enumerate() {
            let refusal = |why: &str, hint: &str| {
                Error::usage(format!("cannot write {}: {why}", file.display()), hint)
            };
            let mut others =
                files[..index].iter().copied().chain(inputs.iter().map(PathBuf::as_path));
            if others.any(|other| real_path(other) == real_path(file)) {
                return Err(refusal("it is named twice", "give each output a path of its own"));
            }
            try_output(file).map_err(|error| {
                refusal(&error.kind().to_string(), "name a file in a folder that you may write")
            })?;
            if tracked == Some(file) {
                let hint = "choose another path, or take that file out of source control";
                return Err(refusal("it is a tracked file of the project", hint));
            }
        }
        Ok(files.iter().try_for_each(|file| clear_output(file))?)
    }

    /// One inside the project is no part of any change, for as long as it stays as it was written.
    pub fn write_output(&self, file: &Path, text: &str) -> Result<()> {
        Ok(self.project.write_output(file, text)?)
    }
}
