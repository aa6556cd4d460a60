//! `init`: writes those of the project files that are missing.
//!
//! Each is written whole and none is overwritten, so a run that was cut short is finished by the next.

use std::path::Path;

use truegreen_core::setup::{Captured, Initialised};
use truegreen_core::{Baseline, Decision, SCHEMA, Status, Verdict, count};
use truegreen_policy::baseline::Document;
use truegreen_policy::{BASELINE_FILE, CONFIG_FILE, PROTOCOL_FILE, draft, protocol};
use truegreen_system::whole_file::{self, EXECUTABLE, PLAIN};

use super::{Draft, Setting, show, suggest, update};
use crate::complexity::{RankOptions, rank};
use crate::gate::{Doubt, Entry};
use crate::plan::Tier;
use crate::{Engine, Progress, Result};

const GATE_FILE: &str = "quality/gate.sh";

#[derive(Debug, Clone, Copy, Default)]
pub struct InitOptions {
    /// Whether to write a gate script too.
    pub gate: bool,
    /// Whether to queue behind another run, instead of failing as busy.
    pub wait: bool,
}

type Watcher<'a> = &'a (dyn Fn(Progress<'_>) + Sync);

impl Engine {
    pub fn init(
        &mut self,
        mut draft: Draft,
        options: InitOptions,
        progress: Watcher<'_>,
    ) -> Result<Initialised> {
        let root = draft.root.clone();
        let is_there = |file: &&str| super::exists(&root.join(file));
        let wanted = [CONFIG_FILE, PROTOCOL_FILE, BASELINE_FILE].into_iter();
        let wanted = wanted.chain(options.gate.then(|| gate_file(&root)));
        let (kept, missing): (Vec<&str>, Vec<&str>) = wanted.partition(is_there);
        let verdict = match missing[..] {
            [] | [GATE_FILE] => None,
            _ => self.configure_and_check(&mut draft, options.wait, progress)?,
        };

        let _lock = self.lock(options.wait, progress)?;
        let setting = Setting::of(self)?;
        let (mut suggested_limits, mut baseline) = (Vec::new(), None);
        if missing.contains(&PROTOCOL_FILE) {
            let production = RankOptions { production_only: true, ..RankOptions::default() };
            let tiers = Vec::from_iter(verdict.iter().flat_map(|verdict| setting.results(verdict)));
            suggested_limits = suggest::limits(&tiers, &rank(&root, &production)?.functions);
            whole_file::create(
                &root.join(PROTOCOL_FILE),
                &draft::protocol(&suggested_limits),
                PLAIN,
            )?;
        }
        if let Some(verdict) = verdict.as_ref().filter(|_| missing.contains(&BASELINE_FILE)) {
            let (document, captured) = first_baseline(&setting, verdict)?;
            whole_file::create(&root.join(BASELINE_FILE), &document.text(), PLAIN)?;
            baseline = Some(captured);
        }
        if missing.contains(&GATE_FILE) {
            whole_file::create(&root.join(GATE_FILE), include_str!("gate.sh"), EXECUTABLE)?;
        }

        let has_hidden_tiers = draft.comments_tiers_out();
        let Draft { unanswered, unasked, mut notes, .. } = draft;
        notes.extend(has_hidden_tiers.then(|| {
            format!(
                "before you add a tier, uncomment those in {CONFIG_FILE}, or they will stop running"
            )
        }));
        notes.extend(notes_on_files(&setting)?);
        notes.extend(verdict.iter().flat_map(notes_on_check));
        Ok(Initialised {
            schema: SCHEMA,
            tiers: setting.definition.tiers.iter().map(Tier::described).collect(),
            written: missing.into_iter().filter(is_there).map(str::to_owned).collect(),
            kept: kept.into_iter().map(str::to_owned).collect(),
            baseline,
            suggested_limits,
            questions: unanswered.into_iter().chain(unasked).collect(),
            notes,
        })
    }

    /// Writes the config if there is none, and runs all that it has. `None` if that is nothing.
    fn configure_and_check(
        &mut self,
        draft: &mut Draft,
        wait: bool,
        progress: Watcher<'_>,
    ) -> Result<Option<Verdict>> {
        let (file, text) = (draft.root.join(CONFIG_FILE), draft.config_text());
        if draft.is_new {
            let _lock = self.lock(wait, progress)?;
            whole_file::create(&file, &text, PLAIN)?;
        }
        let setting = Setting::of(self)?;
        let (has_steps, options) = (setting.has_steps(), setting.whole_check(wait));
        drop(setting);
        if !has_steps {
            return Ok(None);
        }
        let verdict = self.check(&options, progress).inspect_err(|_| {
            // The next run then drafts it anew, and holds what it took on trust against a build.
            if draft.is_new && std::fs::read(&file).is_ok_and(|now| now == text.as_bytes()) {
                _ = std::fs::remove_file(&file);
            }
        })?;
        if !draft.is_new {
            return Ok(Some(verdict));
        }
        draft.keep_what_was_built(&verdict);
        if draft.config_text() == text || fs_err::read(&file)? != text.as_bytes() {
            return Ok(Some(verdict));
        }
        whole_file::replace(&file, draft.config_text())?;
        // Its findings may be about the very folders and files that were just dropped.
        match verdict.decision {
            Decision::Proceed => Ok(Some(verdict)),
            _ => self.check(&options, progress).map(Some),
        }
    }
}

/// A repository may have only one gate script, in whatever language.
fn gate_file(root: &Path) -> &'static str {
    match Entry::only(|file| super::exists(&root.join(file))) {
        Ok(entry) => entry.path,
        Err(Doubt::Several(entries)) => entries[0].path,
        Err(Doubt::None) => GATE_FILE,
    }
}

fn first_baseline(setting: &Setting<'_>, verdict: &Verdict) -> Result<(Document, Captured)> {
    let mut document = Document::default();
    update::record_run(&mut document, &Baseline::default(), setting, verdict)?;
    let summary = format!(
        "First measurement, of {} and {}{}.",
        count(verdict.tiers.len(), "tier"),
        count(verdict.tests.total, "test"),
        if verdict.status == Status::Pass { "" } else { ", with the status FAIL" }
    );
    let id = document.advance(&crate::now(), &summary).id;
    let tiers = show::recorded_tiers(setting, &document)?;
    Ok((document, Captured { id, status: verdict.status, tiers }))
}

fn notes_on_files(setting: &Setting<'_>) -> Result<Vec<String>> {
    let protocol = setting.side.project_file(PROTOCOL_FILE)?.unwrap_or_default();
    let unenforced = protocol::unenforced(&protocol).into_iter().map(|(line, text)| {
        format!("{PROTOCOL_FILE}:{line} sets no limit that can be measured: {text}")
    });
    let idle = format!(
        "there is nothing to run, so nothing was measured; \
         add a step to {CONFIG_FILE}, and run `truegreen init` again"
    );
    Ok(unenforced.chain((!setting.has_steps()).then_some(idle)).collect())
}

fn notes_on_check(verdict: &Verdict) -> Vec<String> {
    let mut notes = Vec::new();
    let Verdict { decision, summary, .. } = verdict;
    if verdict.status == Status::Fail || *decision != Decision::Proceed {
        notes.push(format!(
            "the check gave {decision}: {summary}; `truegreen check` has the details"
        ));
    }
    if verdict.status == Status::Fail {
        notes.push("once it passes, `truegreen baseline update` records that".to_owned());
    }
    let gaps = verdict.not_measured.iter();
    notes.extend(gaps.map(|gap| format!("not measured: {}: {}", gap.what, gap.why)));
    notes
}
