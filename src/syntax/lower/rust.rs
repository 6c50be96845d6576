//! Rust's node kinds. What stands inside a macro or an attribute is in `rust_macros`.

use tree_sitter::Node;

use super::{Lowering, Syntax, field_source, named, rust_macros, source};
use crate::syntax::code::{Kind, Slot};
use crate::syntax::imports::Import;

pub static SYNTAX: Syntax = Syntax {
    table: TABLE,
    custom,
    is_public: |node, _| is_public(node),
    bind_import,
    has_block_scopes: true,
};

const TABLE: &str = "
    function_item function_signature_item closure_expression: \
        Function name=Text parameters=Parameter return_type=Type body=Body
    macro_definition: Function name=Text
    struct_item union_item: Class name=Text body=Item
    type_item: Class name=Text type=Type
    enum_item: Enum name=Text body=Members
    trait_item: Interface name=Text bounds=Base body=Members
    const_item static_item field_declaration: Variable name=Text type=Type value=Value
    enum_variant: Variable name=Text body=Type value=Value
    let_declaration parameter: Variable pattern=Bind type=Type value=Value alternative=Else
    let_condition: Assign pattern=Bind value=Value
    assignment_expression compound_assignment_expr: Assign left=Target right=Value
    identifier type_identifier primitive_type shorthand_field_identifier self crate super: Name
    field_expression: Member value=Object field=Text
    scoped_identifier scoped_type_identifier: Member path=Object name=Text
    index_expression: Index 0=Object 1=Key
    generic_type generic_type_with_turbofish: Index type=Object type_arguments=Key
    generic_function: Index function=Object type_arguments=Key
    call_expression: Call function=Callee arguments=Argument
    tuple_struct_pattern: Call type=Callee _=Argument
    struct_expression: Record name=Type body=Members
    struct_pattern: Record type=Type _=Item
    field_initializer: Pair field=Text value=Value
    array_expression tuple_expression tuple_pattern slice_pattern: List _=Item
    base_field_initializer: Spread _=Value
    string_literal raw_string_literal: String
    string_content escape_sequence: Content
    integer_literal float_literal: Number
    boolean_literal: Bool
    unary_expression: Unary _=Value
    binary_expression: Binary left=Left right=Right
    let_chain: Binary 0=Left _=Right
    if_expression: If condition=Condition consequence=Then alternative=Else
    match_expression: Match value=Subject body=Members
    match_arm: Case pattern=Bind value=Body
    for_expression: Loop pattern=Bind value=Subject body=Body
    while_expression loop_expression: Loop condition=Condition body=Body
    return_expression: Return _=Value
    yield_expression: Yield _=Value
    break_expression: Break _=Value
    continue_expression: Continue
    match_pattern: Splice condition=Condition
    parameters closure_parameters arguments type_arguments trait_bounds or_pattern: Splice
    expression_statement field_declaration_list ordered_field_declaration_list: Splice
    reference_expression reference_type pointer_type mut_pattern: Splice
    line_comment block_comment: Comment
    attribute_item: Decorator
    use_declaration extern_crate_declaration inner_attribute_item empty_statement label lifetime: Skip
    self_parameter mutable_specifier visibility_modifier remaining_field_pattern associated_type: Skip
    impl_item mod_item block type_cast_expression shorthand_field_initializer field_pattern: Custom
    macro_invocation attribute: Custom
";

fn custom<'t>(it: &mut Lowering<'_, 't>, node: Node<'t>, slot: Slot) {
    let text = it.text;
    let field = |name| field_source(node, name, text).unwrap_or_default();
    let body = || node.child_by_field_name("body");
    match node.kind() {
        "impl_item" => {
            let path = field("type").split('<').next().unwrap_or_default();
            let name = path.rsplit([':', ' ', '&']).next().unwrap_or_default();
            it.add(Kind::Impl, slot, name, node, |it| {
                it.field(node, "type", Slot::Receiver);
                it.field(node, "trait", Slot::Base);
                body().into_iter().for_each(|body| it.children(body, Slot::Item));
            });
        }
        "mod_item" => match body() {
            Some(body) => {
                it.add(Kind::Module, slot, field("name"), node, |it| it.children(body, Slot::Item))
            }
            None => it.prefixes.clear(),
        },
        _ if it.skeleton => it.prefixes.clear(),
        "block" => it.add(Kind::Block, slot, "", node, |it| {
            let first = it.code.nodes.len();
            it.children(node, Slot::Item);
            if named(node).last().is_some_and(|last| !it.source(*last).ends_with(';')) {
                let last = it.added_since(first).next_back();
                last.into_iter().for_each(|last| last.slot = Slot::Value);
            }
        }),
        "type_cast_expression" => it.field(node, "value", slot),
        "shorthand_field_initializer" | "field_pattern" => {
            let Some(&value) = named(node).last() else { return };
            let name = node.child_by_field_name("name").unwrap_or(value);
            it.add(Kind::Pair, slot, it.source(name), node, |it| it.node(value, Slot::Value));
        }
        _ => rust_macros::lower(it, node, slot),
    }
}

fn is_public(node: Node<'_>) -> bool {
    node.child(0).is_some_and(|first| first.kind() == "visibility_modifier")
}

/// Each name is a whole path.
fn bind_import(import: &mut Import, declaration: Node<'_>, text: &str) {
    import.is_exported = is_public(declaration);
    let mut pending =
        Vec::from_iter(declaration.child_by_field_name("argument").map(|it| (String::new(), it)));
    while let Some((prefix, node)) = pending.pop() {
        let field = |name| field_source(node, name, text);
        match node.kind() {
            "use_list" => {
                pending.extend(named(node).into_iter().rev().map(|it| (prefix.clone(), it)))
            }
            "scoped_use_list" => {
                let prefix = format!("{prefix}{}::", field("path").unwrap_or_default());
                pending.extend(node.child_by_field_name("list").map(|list| (prefix, list)));
            }
            kind => {
                let written = field("path").filter(|_| kind == "use_as_clause");
                let path = format!("{prefix}{}", written.unwrap_or(source(node, text)));
                let path = path.trim_start_matches("::").trim_end_matches("::self");
                let last = path.rsplit("::").next().filter(|last| *last != Import::ALL);
                import.bind(path, field("alias").or(last).unwrap_or_default());
            }
        }
    }
}
