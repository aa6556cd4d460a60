//! Makes a Go test file tell which of its lines ran, as Go's own coverage leaves test files out.

use crate::tree::{Raw, parse_raw};
use crate::words::listed;

/// A check is a call, or an `if` that fails the test.
const CHECKS: &str = "expression_statement if_statement";

/// A test file that calls a function with the number of each line on which a check may start.
pub struct TracedGo {
    /// Every line keeps its number.
    pub text: String,
    pub lines: Vec<u32>,
}

/// `imports` go after the package clause. `None` if the file has a syntax error, or nothing to trace.
pub fn trace_go(text: &str, function: &str, imports: &str) -> Option<TracedGo> {
    let tree = parse_raw(text, &tree_sitter_go::LANGUAGE.into())?;
    let root = Some(tree.root_node()).filter(|root| !root.has_error())?;
    let mut open: Vec<Raw> = root.named_children(&mut root.walk()).collect();
    let mut copied = open.iter().find(|node| node.kind() == "package_clause")?.end_byte();
    let mut traced = TracedGo { text: format!("{}; {imports}", &text[..copied]), lines: vec![] };
    open.reverse();
    while let Some(node) = open.pop() {
        let line = node.start_position().row as u32 + 1;
        let is_listed = || node.parent().is_some_and(|above| above.kind() == "statement_list");
        if listed(CHECKS, node.kind()) && is_listed() && traced.lines.last() != Some(&line) {
            traced.text += &format!("{}{function}({line}); ", &text[copied..node.start_byte()]);
            traced.lines.push(line);
            copied = node.start_byte();
        }
        let known = open.len();
        open.extend(node.named_children(&mut node.walk()));
        open[known..].reverse();
    }
    traced.text += &text[copied..];
    (!traced.lines.is_empty()).then_some(traced)
}

#[cfg(test)]
mod tests {
    use super::trace_go;

    #[test]
    fn each_line_that_may_check_is_traced_once_and_keeps_its_number() {
        let text = "package a // ours\n\nfunc TestA(t *T) {\n\tfor f(); g(); h() {\n\
            \t\tif f() { t.Fail() } else if g() {\n\t\t\tt.Fail()\n\t\t}\n\t}\n}\n";
        let traced = trace_go(text, "ran", "import \"os\"").unwrap();
        let expected = text
            .replace("package a", "package a; import \"os\"")
            .replace("\t\tif", "\t\tran(5); if")
            .replace("\t\t\tt.Fail", "\t\t\tran(6); t.Fail");
        assert_eq!((traced.text, traced.lines), (expected, vec![5, 6]));
        assert!(trace_go(&text.replace("else if", "else else"), "ran", "").is_none());
    }
}
