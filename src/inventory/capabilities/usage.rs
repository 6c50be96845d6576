//! Whether anything leads to a definition. Every doubt counts as use.

use std::sync::RwLock;

use rustc_hash::FxHashSet;

use super::UnitId;
use crate::analysis::File;
use crate::base::label::Label;
use crate::index::{Index, Kind, Symbol, name_id};
use crate::inventory::knowledge::known;
use crate::inventory::tools::Tool;
use crate::syntax::UnitKind;

/// A name with more mentions, or a definition with more indirect users, is taken to be in use.
const MOST_USERS: usize = 40;
/// A public function this long that nothing calls is more often named in a manifest than forgotten.
const LONG_FUNCTION: u32 = 120;

pub struct Usage<'a> {
    pub files: &'a [File],
    pub index: &'a Index<'a>,
    /// Those that are known to be in use.
    used: RwLock<FxHashSet<Symbol>>,
    /// False where even the loop seems unused: in a library, or behind an entry that is not seen.
    sees_entry: bool,
}

impl<'a> Usage<'a> {
    pub fn new(files: &'a [File], index: &'a Index<'a>, tools: &[Tool]) -> Self {
        // Tools may be gathered by reflection.
        let tools =
            tools.iter().filter_map(|it| Some(index.symbol_at(index.file_at(&it.path)?, it.line)));
        let usage = Self { files, index, used: RwLock::new(tools.collect()), sees_entry: true };
        let functions = files.iter().enumerate().flat_map(|(file, content)| {
            let units = content.units().enumerate().filter(|it| it.1.0.kind == UnitKind::Function);
            units.map(move |(at, (unit, verdict))| {
                (unit.code as f32 * verdict.probability(Label::Loop), (file, at))
            })
        });
        let main_loop = functions.max_by(|a, b| a.0.total_cmp(&b.0));
        Self { sees_entry: main_loop.is_some_and(|it| usage.is_used(it.1)), ..usage }
    }

    pub fn symbol_of(&self, (file, unit): UnitId) -> Symbol {
        match unit {
            0 => Symbol::of_file(file),
            _ => self.index.symbol_at(file, self.files[file].facts.units[unit].line),
        }
    }

    pub fn unit_of(&self, symbol: Symbol) -> UnitId {
        let (file, line) = (symbol.file(), self.index.definition(symbol).line);
        (file, if symbol.is_file() { 0 } else { self.files[file].unit_at(line) })
    }

    /// Whether few enough definitions mention a name to follow them.
    pub fn is_rare(&self, name: u32) -> bool {
        self.index.mentioning(name).len() <= MOST_USERS
    }

    /// Those outside tests that are `wanted`, which is asked first as it is quicker. `None` where
    /// there are too many to follow.
    pub fn users(
        &self,
        symbol: Symbol,
        wanted: impl Fn(Symbol) -> bool,
    ) -> Option<impl Iterator<Item = Symbol>> {
        let (index, own) = (self.index, name_id(&self.index.definition(symbol).name));
        // A name that is unique can mean nothing else, though it came by a dynamic import.
        let is_unique = index.with_id(own).len() == 1;
        let is_test = |(file, unit): UnitId| self.files[file].verdicts[unit].label == Label::Test;
        let names = index.names_of(symbol).map(name_id);
        let mentions =
            names.flat_map(|name| index.mentioning(name).iter().map(move |&it| (it, name)));
        let users = mentions.filter(move |&(user, name)| {
            user != symbol
                && wanted(user)
                && (is_unique && name == own || index.link(user, name, symbol).is_some())
                && !is_test(self.unit_of(user))
        });
        self.is_rare(own).then_some(users.map(|(user, _)| user))
    }

    /// Whether it is product code, and in use.
    pub fn is_live(&self, (file, unit): UnitId) -> bool {
        self.files[file].verdicts[unit].label.is_product()
            && (!self.sees_entry || self.is_used((file, unit)))
    }

    fn is_used(&self, unit: UnitId) -> bool {
        let is_plainly_used = |symbol: Symbol| {
            self.used.read().expect("no user panics").contains(&symbol)
                || !self.is_rare(name_id(&self.index.definition(symbol).name))
                || self.is_entry(symbol)
        };
        let (mut seen, mut next) = (vec![self.symbol_of(unit)], 0);
        if is_plainly_used(seen[0]) {
            return true;
        }
        while let Some(&symbol) = seen.get(next) {
            let users = self.users(symbol, |_| true).into_iter().flatten();
            for user in self.implicit_user(symbol).into_iter().chain(users) {
                if seen.contains(&user) {
                    continue;
                }
                if seen.len() == MOST_USERS || is_plainly_used(user) {
                    self.used.write().expect("no user panics").insert(seen[0]);
                    return true;
                }
                seen.push(user);
            }
            next += 1;
        }
        false
    }

    fn is_entry(&self, symbol: Symbol) -> bool {
        let definition = self.index.definition(symbol);
        let exports = &self.files[symbol.file()].facts.outline.exports;
        let is_member = self.index.is_member(symbol);
        let is_long = definition.end.saturating_sub(definition.line) >= LONG_FUNCTION;
        let is_entry_name =
            |name: &str| name.is_empty() || known("entry_name").terms.iter().any(|it| it == name);
        // Other decorators may register what they decorate.
        let is_inert = |it: &String| {
            known("inert_decorator_starts").terms.iter().any(|start| it.starts_with(start))
        };
        definition.kind == Kind::Module
            || !is_member && is_entry_name(&definition.name)
            || !is_member && is_long && definition.kind == Kind::Function && definition.is_exported
            || exports.iter().any(|it| it.0 == "default" && it.1 == definition.name)
            || !definition.decorators.iter().all(is_inert)
            // A subclass may be found by reflection, and a foreign type's methods by its library.
            || definition.kind == Kind::Class && !definition.bases.is_empty()
            || is_member && self.index.owner(symbol).is_none()
    }

    /// The type whose use implies that of a field, a constructor or a method of an interface.
    fn implicit_user(&self, symbol: Symbol) -> Option<Symbol> {
        let (index, definition) = (self.index, self.index.definition(symbol));
        let is_implied = matches!(definition.kind, Kind::Impl | Kind::Field)
            || definition.name.starts_with("__")
            || definition.name == "constructor"
            || !index.definition(index.parent(symbol)?).bases.is_empty()
            // Go does not declare which interfaces a type implements.
            || !definition.owner.is_empty() && definition.is_exported;
        index.owner(symbol).filter(|_| is_implied)
    }
}
