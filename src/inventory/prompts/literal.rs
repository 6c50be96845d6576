//! One string in code or data, and what the expressions around it say of it.

use crate::index::{Builtin, Expr, Kind, Slot};
use crate::inventory::knowledge::known;
use crate::syntax::prose::is_prose;
use crate::syntax::word_lists::Words;

/// Sentences that are written out: a string with its holes, a value in data, or a whole text file.
pub fn is_literal(expr: Expr<'_>) -> bool {
    let is_docstring =
        |it: Expr<'_>| expr.slot() == Slot::Item && !matches!(it.kind(), Kind::List | Kind::Other);
    matches!(expr.kind(), Kind::Text | Kind::Template)
        && !matches!(expr.slot(), Slot::Doc | Slot::Decorator | Slot::Key | Slot::Pattern)
        && expr.parent().is_some_and(|it| !it.is(Kind::Template) && !is_docstring(it))
        && (is_file(expr) || is_prose(&spelled(expr)))
}

pub fn is_file(literal: Expr<'_>) -> bool {
    literal.parent().is_some_and(|it| it.is(Kind::Module))
}

/// Its text, with `{}` for each value that is filled in. A file's front matter is left out.
pub fn spelled(expr: Expr<'_>) -> String {
    match expr.kind() {
        Kind::Text if is_file(expr) => body(expr.text()).trim().to_owned(),
        Kind::Text => expr.text().to_owned(),
        Kind::Template => expr.children().map(spelled).collect(),
        _ => "{}".to_owned(),
    }
}

fn body(file: &str) -> &str {
    let mut rows = file.split_inclusive('\n');
    let is_fence = |row: &str| row.trim_end() == "---";
    let has_front = rows.next().is_some_and(is_fence) && rows.any(is_fence);
    let kept = if has_front { rows.map(str::len).sum() } else { file.len() };
    file[file.len() - kept..].trim_start()
}

/// Its first and last line.
pub fn lines(literal: Expr<'_>) -> (u32, u32) {
    if !is_file(literal) {
        return (literal.line(), literal.end_line());
    }
    let (all, body) = (literal.text(), body(literal.text()));
    let first = all[..all.len() - body.len()].matches('\n').count() as u32 + 1;
    (first, first + body.trim_end().matches('\n').count() as u32)
}

/// The texts in a row, with a line break where nothing else parts them.
pub fn joined(literals: &[Expr<'_>]) -> String {
    literals.iter().map(|&it| spelled(it)).fold(String::new(), |all, text| {
        let is_parted =
            all.is_empty() || all.ends_with([' ', '\n']) || text.starts_with([' ', '\n']);
        all + if is_parted { "" } else { "\n" } + &text
    })
}

/// Whether the strings inside it are for people: a log line, an error or a label.
pub fn is_shown(expr: Expr<'_>) -> bool {
    match expr.kind() {
        Kind::Throw => true,
        Kind::Pair => known("shown_key").has_name(expr.text()),
        Kind::Call => {
            let receiver = expr.receiver().filter(|it| !it.is(Kind::Call)).map_or("", Expr::name);
            known("shown_call").has_name(expr.name().trim_end_matches('!'))
                || known("shown_call").is_in_name(receiver) && !is_about_prompts(receiver)
                || Words::of(expr.name()).ends("error exception")
        }
        _ => false,
    }
}

pub fn is_about_prompts(name: &str) -> bool {
    known("prompt").is_in_name(name) || known("section").is_in_name(name)
}

/// Each expression from it up to its statement, with the one above.
pub fn upwards(expr: Expr<'_>) -> impl Iterator<Item = (Expr<'_>, Expr<'_>)> {
    let pairs = std::iter::once(expr).chain(expr.ancestors()).zip(expr.ancestors());
    pairs.take_while(|(child, above)| match above.kind() {
        Kind::Block => child.slot() == Slot::Value,
        kind => {
            kind != Kind::Module
                && !kind.is_type()
                && (kind != Kind::Function || above.text().is_empty())
        }
    })
}

/// The variables and keys that it is bound to, outermost first, each with what binds it.
pub fn bindings(literal: Expr<'_>) -> Vec<(&str, Expr<'_>)> {
    let mut names = Vec::new();
    for (child, above) in upwards(literal) {
        let bound = match (above.kind(), child.slot()) {
            (Kind::Variable | Kind::Field | Kind::Pair, _) => Some(above.text()),
            (Kind::Assign, _) => above.get(Slot::Target).map(Expr::name),
            (Kind::Call, Slot::Argument) => match Builtin::of(above) {
                Some((Builtin::Push | Builtin::Extend | Builtin::Write, to)) => to.map(Expr::name),
                _ => Some(above.name()).filter(|it| known("description").is_in_name(it)),
            },
            _ => None,
        };
        names.extend(bound.map(|name| (name, above)));
        if child.is(Kind::Pair) {
            let mut keys =
                above.children().take(8).filter(|it| known("naming_key").has_name(it.text()));
            let value = keys.find_map(|it| it.get(Slot::Value).filter(|it| it.is(Kind::Text)));
            names.extend(value.map(|it| (it.text(), above)));
        }
    }
    names.retain(|(name, _)| (1..=60).contains(&name.len()));
    names.reverse();
    names
}

/// The option, message or variable through which an expression becomes a system prompt.
pub fn sink(expr: Expr<'_>) -> Option<Expr<'_>> {
    let has_system_role = |message: Expr<'_>| {
        let role = message.children().take(8).find(|it| it.text().eq_ignore_ascii_case("role"));
        let mut words = role.into_iter().flat_map(Expr::descendants).take(8);
        words.any(|it| known("system_role").is_in_name(it.text()))
    };
    let is_option = |name: &str| known("system_option").has_name(name);
    // A variable called `instructions` or `system` is as often something else.
    let is_variable =
        |name: &str| known("system").is_in_name(name) && known("prompt").is_in_name(name);
    let found = upwards(expr).find(|&(child, above)| match above.kind() {
        Kind::Pair => above.parent().is_some_and(|call| {
            is_option(above.text())
                || has_system_role(call)
                || above.text() == "prompt"
                    && above
                        .enclosing(Kind::Call)
                        .is_some_and(|it| known("prompt_is_system").has_name(it.name()))
        }),
        Kind::Call => child.slot() == Slot::Argument && known("system_call").has_name(above.name()),
        Kind::Variable => is_variable(above.text()) && above.enclosing(Kind::Function).is_some(),
        Kind::Assign => above.get(Slot::Target).is_some_and(|it| is_variable(it.name())),
        // `("system", text)`
        Kind::List => {
            above.get(Slot::Item).is_some_and(|it| it.is(Kind::Text) && it.text() == "system")
        }
        _ => false,
    });
    let decorated = || {
        let function = expr.enclosing(Kind::Function)?;
        function.all(Slot::Decorator).any(|it| is_option(it.name())).then_some(function)
    };
    found.map(|it| it.1).or_else(decorated)
}

/// Whether the call or record that a sink is an option of also offers tools.
pub fn offers_tools(sink: Expr<'_>) -> bool {
    let mut options = sink.parent().into_iter().flat_map(Expr::children).take(64);
    sink.is(Kind::Pair)
        && options.any(|it| it.is(Kind::Pair) && known("tools_option").has_name(it.text()))
}
