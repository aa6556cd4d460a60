//! What each language's kinds of node mean for the count. Lists are parted by spaces.

use truegreen_core::paths::extension;

use crate::component;
use crate::language::Language;
use crate::tree::{Raw, children};
use crate::words::listed;

pub(super) struct Table {
    pub(super) functions: &'static str,
    /// Part of the function around them, and functions of their own only outside any.
    pub(super) closures: &'static str,
    /// They lend their name to the functions within.
    pub(super) scopes: &'static str,
    /// Each adds a path.
    pub(super) forks: &'static str,
    /// Each adds as many paths as `paths` says.
    pub(super) possible_forks: &'static str,
    pub(super) paths: fn(Raw, &str) -> u32,
    /// Their children are statements, unless they are declarations.
    pub(super) blocks: &'static str,
    pub(super) declarations: &'static str,
}

pub(super) fn of(path: &str) -> Option<&'static Table> {
    match extension(path).to_ascii_lowercase().as_str() {
        "rs" => Some(&RUST),
        "go" => Some(&GO),
        "java" => Some(&JAVA),
        "cs" => Some(&CSHARP),
        other => {
            let is_script = Language::of("script.js").is_some_and(|script| script.reads(path));
            (is_script || listed(component::EXTENSIONS, other)).then_some(&JAVASCRIPT)
        }
    }
}

const JAVASCRIPT: Table = Table {
    functions: "function_declaration function_expression arrow_function method_definition \
        generator_function generator_function_declaration class_static_block",
    closures: "",
    scopes: "class class_declaration abstract_class_declaration internal_module",
    forks: "if_statement ternary_expression for_statement for_in_statement while_statement \
        do_statement switch_case catch_clause",
    possible_forks: "binary_expression augmented_assignment_expression",
    paths: |raw, _| short_circuits(raw),
    blocks: "program statement_block switch_case switch_default export_statement",
    declarations: "import_statement import_alias export_statement export_clause namespace_export \
        string identifier decorator hash_bang_line empty_statement ambient_declaration \
        interface_declaration type_alias_declaration enum_declaration internal_module module \
        function_signature function_declaration generator_function_declaration class_declaration \
        abstract_class_declaration",
};

const RUST: Table = Table {
    functions: "function_item",
    closures: "closure_expression",
    scopes: "impl_item trait_item mod_item",
    forks: "if_expression for_expression while_expression",
    possible_forks: "binary_expression let_chain let_declaration match_block match_pattern",
    paths: |raw, _| {
        let has = |field| u32::from(raw.child_by_field_name(field).is_some());
        match raw.kind() {
            "binary_expression" => short_circuits(raw),
            "let_declaration" => has("alternative"),
            "match_pattern" => has("condition"),
            // A match is exhaustive, so its last arm is the path that was there before.
            _ => children(raw).skip(1).count() as u32,
        }
    },
    blocks: "block",
    declarations: "attribute_item inner_attribute_item use_declaration const_item static_item \
        struct_item enum_item type_item impl_item function_item macro_definition empty_statement",
};

const GO: Table = Table {
    functions: "function_declaration method_declaration",
    closures: "func_literal",
    scopes: "",
    forks: "if_statement for_statement expression_case type_case communication_case",
    possible_forks: "binary_expression",
    paths: |raw, _| short_circuits(raw),
    blocks: "statement_list",
    declarations: "const_declaration type_declaration empty_statement",
};

const JAVA: Table = Table {
    functions: "method_declaration constructor_declaration compact_constructor_declaration \
        static_initializer",
    closures: "lambda_expression",
    scopes: "class_declaration interface_declaration enum_declaration record_declaration \
        enum_constant",
    forks: "if_statement ternary_expression for_statement enhanced_for_statement while_statement \
        do_statement catch_clause guard",
    possible_forks: "binary_expression switch_label",
    paths: |raw, _| match raw.kind() {
        "switch_label" => u32::from(starts_with_case(raw)),
        _ => short_circuits(raw),
    },
    blocks: "block constructor_body switch_block_statement_group",
    declarations: "switch_label class_declaration record_declaration",
};

const CSHARP: Table = Table {
    functions: "method_declaration constructor_declaration destructor_declaration \
        operator_declaration conversion_operator_declaration accessor_declaration \
        local_function_statement",
    closures: "lambda_expression anonymous_method_expression arrow_expression_clause",
    scopes: "class_declaration struct_declaration interface_declaration record_declaration \
        property_declaration event_declaration",
    forks: "if_statement conditional_expression for_statement foreach_statement while_statement \
        do_statement catch_clause catch_filter_clause when_clause",
    possible_forks: "binary_expression assignment_expression switch_section switch_expression_arm",
    paths: |raw, source| match raw.kind() {
        "switch_section" => u32::from(starts_with_case(raw)),
        "switch_expression_arm" => u32::from(first_text(raw, source) != "_"),
        _ => short_circuits(raw),
    },
    blocks: "block switch_section global_statement",
    declarations: "local_function_statement empty_statement block",
};

fn short_circuits(operation: Raw) -> u32 {
    let sign = operation.child_by_field_name("operator").map_or("", |sign| sign.kind());
    u32::from(matches!(sign, "&&" | "||" | "??" | "&&=" | "||=" | "??="))
}

fn starts_with_case(label: Raw) -> bool {
    label.child(0).is_some_and(|word| word.kind() == "case")
}

fn first_text<'a>(raw: Raw, source: &'a str) -> &'a str {
    children(raw).next().and_then(|first| source.get(first.byte_range())).unwrap_or_default()
}
