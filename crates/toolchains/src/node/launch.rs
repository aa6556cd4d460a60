//! A runner's call within a package: how it is started, and how a person would type it.

use truegreen_core::{Step, StepKind};

use super::{NAME, Package};
use crate::script::{Call, Command, parse, quote};
use crate::{Invocation, Runner, ToolStep};

#[derive(Clone)]
pub(super) struct Launch {
    pub call: Call,
    base: Invocation,
    /// What stands before the line, such as `npx `.
    prefix: String,
    /// Whether the line then needs quotes.
    is_quoted: bool,
    missing: Option<String>,
}

impl Launch {
    /// `needs` are programs that the call rests on, beside those that it starts.
    pub(super) fn new(package: &Package<'_>, call: Call, needs: &[&str]) -> Self {
        let program = Call { setup: Vec::new(), ..call.clone() }.line("");
        let starters = parse(&program).unwrap_or_default();
        let mut programs = needs.iter().copied().chain(starters.iter().map(Command::program));
        let missing = programs.find_map(|program| package.lacks(program));

        let line = call.line("");
        let shown = package.shown(&line);
        let quoted = || Some((shown.strip_suffix(&quote(&line))?, true));
        let plain = shown.strip_suffix(&line).map(|prefix| (prefix, false));
        let (prefix, is_quoted) = plain.or_else(quoted).unwrap_or_default();
        let base = package.invocation("test", "");
        Self { call, base, prefix: prefix.to_owned(), is_quoted, missing }
    }

    /// A line of this call, as a person would type it outside the script.
    pub(super) fn shown(&self, line: &str) -> String {
        format!("{}{}", self.prefix, if self.is_quoted { quote(line) } else { line.to_owned() })
    }

    pub(super) fn invocation(&self, line: String) -> Invocation {
        Invocation { line, ..self.base.clone() }
            .with_file("events.cjs", include_str!("probes/events.cjs"))
    }

    /// The test step of the runner that is made from this launch.
    pub(super) fn step<R: Runner + 'static>(
        self,
        name: &str,
        runner: impl FnOnce(Self) -> R,
    ) -> ToolStep {
        let step = Step::new(name, StepKind::Test, self.shown(&self.call.line("")));
        ToolStep { missing: self.missing.clone(), ..ToolStep::new(Some(NAME), step, runner(self)) }
    }
}
