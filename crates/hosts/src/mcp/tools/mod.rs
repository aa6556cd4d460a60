//! A file per tool.

mod accept;
mod ask;
mod check;
mod escalate;
mod explain;
mod flow;
mod learn;
mod status;

use super::reply::Failure;
use super::tool::Tool;

pub(super) fn all() -> Vec<Tool> {
    let mut all = vec![
        check::tool(),
        status::tool(),
        ask::tool(),
        explain::tool(),
        escalate::tool(),
        accept::tool(),
    ];
    all.extend(flow::tools());
    all.extend(learn::tools());
    all
}

pub(super) fn named(name: &str) -> Result<Tool, Failure> {
    all().into_iter().find(|tool| tool.about.name == name).ok_or_else(|| {
        let names: Vec<_> = all().iter().map(|tool| tool.about.name).collect();
        let hint = format!("the tools are: {}", names.join(", "));
        Failure::new("usage", format!("there is no tool named `{name}`"), hint)
    })
}
