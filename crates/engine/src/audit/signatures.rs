//! Notices a function whose old calls can no longer work.

use std::collections::HashSet;

use truegreen_core::facts::{CodeChange, FileFacts, Symbol, SymbolKind};

/// Whether a function that both sides have lost a parameter, or gained one with no default.
pub(super) fn any_changed(code: &CodeChange) -> bool {
    let (before, after): (Vec<_>, Vec<_>) = (code.before().collect(), code.after().collect());
    let required = |file: &FileFacts, parameter: &Symbol| {
        let rest = file.text.get(parameter.span.start..).unwrap_or_default();
        !rest.split([',', ')']).next().unwrap_or_default().contains(['=', '?'])
    };
    unmatched(&before, &after).next().is_some()
        || unmatched(&after, &before).any(|(file, parameter)| required(file, parameter))
}

/// The parameters in `side` of functions that `other` has too, but without them.
fn unmatched<'a>(
    side: &'a [&FileFacts],
    other: &'a [&FileFacts],
) -> impl Iterator<Item = (&'a FileFacts, &'a Symbol)> {
    let others = other.iter().flat_map(|file| &file.symbols);
    let names: HashSet<&String> = others.clone().map(|symbol| &symbol.name).collect();
    let owned: HashSet<_> = others.map(|symbol| (&symbol.owner, &symbol.name)).collect();
    let parameters =
        side.iter().flat_map(|file| file.symbols.iter().map(move |symbol| (*file, symbol)));
    parameters.filter(move |(_, parameter)| {
        parameter.kind == SymbolKind::Parameter
            && parameter.owner.as_ref().is_some_and(|function| names.contains(function))
            && !owned.contains(&(&parameter.owner, &parameter.name))
    })
}
