//! Each case is a small tree. `--- PATH` starts a file.

use super::*;
use crate::analysis::Analyser;

fn with_index(tree: &str, check: impl FnOnce(&Index<'_>)) {
    let folder = tempfile::tempdir().unwrap();
    for file in tree.split("--- ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let analyser = Analyser::new(Cache::default());
    let analysis = analyser.analyse(Source::folder(folder.path()).unwrap(), &|_, _| {}).unwrap();
    check(&analysis.index());
}

fn the(index: &Index<'_>, name: &str) -> Symbol {
    index.named(name).next().unwrap_or_else(|| panic!("nothing is named {name}"))
}

/// Runs `answer` on the definition `value` of each tree, and reports every wrong answer.
fn check(cases: &[(&str, &str)], answer: impl Fn(&Index<'_>, Symbol) -> String) {
    let mut wrong = Vec::new();
    for (tree, wanted) in cases {
        with_index(tree, |index| {
            let value = index.named("value").next().unwrap_or_else(|| the(index, "Value"));
            let got = answer(index, value);
            if got != *wanted {
                wrong.push(format!(
                    "{tree}\nwanted {wanted:?}\ngot    {got:?}\n{:?}",
                    index.expr(value)
                ));
            }
        });
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn text(index: &Index<'_>, value: Symbol) -> String {
    index.evaluator().text(index.expr(value)).spelled("?")
}

#[test]
fn every_builtin_has_an_example_that_holds() {
    let table: toml::Table = builtins::TABLE.parse().unwrap();
    let field = |entry: &toml::Value, key: &str| entry[key].as_str().unwrap().to_owned();
    for entry in table.values() {
        let tree = format!("--- note.txt\na note--- a.py\n{}\n", field(entry, "example"));
        check(&[(&tree, &field(entry, "gives"))], text);
    }
}

#[test]
fn bodies_are_lowered_alike() {
    let cases = [
        (
            "--- a.py\nvalue = f(1, k=[x for x in y if x])",
            "Call(Callee:Name'f' Argument:Number'1' Argument:Pair'k'(Value:List(Loop'for'(Target:Variable'x' Subject:Name'y' Body:If(Condition:Name'x' Then:Name'x')))))",
        ),
        (
            "--- a.tsx\nconst value = <A b={c}>d</A>",
            "Call(Callee:Name'A' Argument:Pair'b'(Value:Name'c') Argument:Text'd')",
        ),
        (
            "--- a.ts\nconst value = { a, [b]: `x${c}`, ...d } as const",
            "Record(Pair'a'(Value:Name'a') Pair(Key:Name'b' Value:Template(Text'x' Name'c')) Spread(Value:Name'd'))",
        ),
        (
            "--- a.rs\nconst value: A = json!({\"a\": [1, b.c()]});",
            "Record(Pair'a'(Value:List(Number'1' Call(Callee:Member'c'(Object:Name'b')))))",
        ),
        (
            "--- a.go\npackage a\nvar value = func() { for { go f(&T{A: 1}) } }",
            "Function(Body:Block(Loop'for'(Body:Block(Spawn(Value:Call(Callee:Name'f' Argument:Unary'&'(Value:Record(Type:Name'T' Pair'A'(Value:Number'1')))))))))",
        ),
        (
            "--- A.java\nclass A { T value = T.builder().a(Map.of(\"k\", x.f(1))).build(); }",
            "Record(Type:Name'T' Pair'a'(Value:Record(Pair'k'(Value:Call(Callee:Member'f'(Object:Name'x') Argument:Number'1')))))",
        ),
    ];
    check(&cases, |index, value| format!("{:?}", index.expr(value).get(Slot::Value).unwrap()));
}

#[test]
fn definitions_have_their_kinds_bases_and_decorators() {
    let cases = [
        (
            "--- a.py\nx = 1\n# Why.\n@tool(name='a')\nclass value(b.Base[T], meta=M):\n  pass",
            "Class 2-5 true [\"b.Base\"] [\"tool(name='a')\"] ",
        ),
        (
            "--- a.ts\nexport class value extends A<B> implements C {}",
            "Class 1-1 true [\"A\", \"C\"] [] ",
        ),
        ("--- a.ts\nconst value = () => 1\nexport { value as other }", "Function 1-1 true [] [] "),
        (
            "--- a.rs\n#[cfg(x)]\nuse b;\n#[derive(A)]\npub enum value { B }",
            "Enum 3-4 true [] [\"derive(A)\"] ",
        ),
        (
            "--- A.java\n/** Why. */\n@Tool(name = \"a\")\nclass Value extends b.Base<T> implements I, J {}",
            "Class 1-3 true [\"b.Base\", \"I\", \"J\"] [\"Tool(name = \\\"a\\\")\"] ",
        ),
        ("--- A.java\nclass A { @Inject int other, value; }", "Field 1-1 true [] [\"Inject\"] "),
        (
            "--- A.java\nclass A { private void value() { int local; } }",
            "Function 1-1 false [] [] ",
        ),
        ("--- a.go\npackage a\nfunc (t *T[A]) value() {}", "Function 2-2 false [] [] T"),
        (
            "--- a.go\npackage a\ntype Value struct { *b.Base; A int }",
            "Class 2-2 true [\"b.Base\"] [] ",
        ),
    ];
    check(&cases, |index, value| {
        assert_eq!(index.expr(value).text(), index.definition(value).name);
        let Definition { kind, start, end, is_exported, bases, decorators, owner, .. } =
            index.definition(value);
        format!("{kind:?} {start}-{end} {is_exported} {bases:?} {decorators:?} {owner}")
    });
}

#[test]
fn users_are_found_through_imports_and_marked() {
    let cases = [
        (
            "--- p/__init__.py\nfrom .a import *\n--- p/a.py\ndef value(): pass\ndef near(): value()\n--- b.py\nfrom p import value as v\nfrom p import a\ndef far(): v()\ndef dotted(): a.value()\ndef other(value_): pass  # value\n",
            "far Imported, dotted Imported, near Exact",
        ),
        (
            "--- a.py\nclass A:\n  def value(self): pass\n  def own(self): self.value()\nclass B(A):\n  def heir(self): self.value()\ndef any(x): x.value()\ndef prose(): 'the value of it'\n",
            "own Exact, heir Exact, any ByName",
        ),
        (
            "--- a.ts\nexport default function value() {}\n--- i.ts\nexport { default as run } from './a.js'\n--- u.ts\nimport { run } from './i'\nconst go = () => run()\n--- v.ts\nconst not = () => value()",
            "go Imported",
        ),
        (
            "--- Cargo.toml\n[package]\nname = 'my-lib'\n--- src/a.rs\npub fn value() {}\n--- src/b.rs\nuse super::*;\nfn glob() { value() }\n--- src/lib.rs\nmod a;\nmod b;\npub use crate::a::{self as c, value};\n--- src/main.rs\nuse my_lib::value as v;\nfn main() { v() }",
            "glob Imported, main Imported",
        ),
        (
            "--- go.mod\nmodule x.org/m\n--- a/a.go\npackage a\nfunc Value() {}\n--- a/b.go\npackage a\nfunc near() { Value() }\n--- main.go\npackage main\nimport q \"x.org/m/a\"\nfunc main() { q.Value() }\nfunc not() { Value() }",
            "near Exact, main Imported",
        ),
        (
            "--- src/main/java/a/A.java\npackage a;\nclass A { static void value() {} void near() { value(); } }\n--- src/main/java/a/B.java\npackage a;\nclass B extends A { void heir() { value(); } }\nclass C { void not(int value) { use(value); } }\n--- src/main/java/b/D.java\npackage b;\nimport static a.A.value;\nclass D { void far() { value(); } }\n--- src/main/java/b/E.java\npackage b;\nimport a.*;\nclass E { void dotted() { A.value(); } }",
            "near Exact, heir Imported, far Imported, dotted Imported",
        ),
    ];
    check(&cases, |index, value| {
        let users = index.users(value);
        assert_eq!(index.callers(index.expr(value)).len(), users.len());
        for &(user, link) in &users {
            let uses = index.uses(user);
            assert!(
                uses.linked.contains(&(value, link)) || uses.by_name.contains(&name_id("value"))
            );
        }
        let named =
            users.iter().map(|(user, link)| format!("{} {link:?}", index.definition(*user).name));
        named.collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn strings_are_followed_to_their_pieces() {
    let cases = [
        (
            "--- a.py\nA = 'a'\ndef f(x, y='c'):\n  s = f'{A} {x}'\n  if y: s += y\n  if not y: s += 'no'\n  return s + z\nvalue = f('b')",
            "a bc?",
        ),
        (
            "--- p/a.py\nvalue = (Path(__file__).parent / 'd' / 'x.md').read_text()\n--- p/d/x.md\nfile",
            "file",
        ),
        (
            "--- a.py\nclass B:\n  def __init__(self, name): self.name = name\nclass C(B):\n  def __init__(self): super().__init__(name='c')\nvalue = C().name",
            "c",
        ),
        (
            "--- a.py\nvalue = yaml.safe_load(open('c.yaml'))['a']['b']\n--- c.yaml\na:\n  b: deep",
            "deep",
        ),
        (
            "--- a.ts\nimport T from './t.txt'\nconst f = ({ a, b = 'B' }) => [a, b, T].join('-')\nconst value = f({ a: 'A' })\n--- t.txt\nT",
            "A-B-T",
        ),
        (
            "--- a.ts\nenum N { A = 'a' }\nclass T { static Name = N.A }\nconst value = process.env.X ?? T.Name",
            "a",
        ),
        (
            "--- a.rs\nconst A: &str = include_str!(\"t.md\");\nfn value() -> String {\n let mut s = format!(\"{A} {}\", 1);\n for x in [\"a\", \"b\"] { s.push_str(x); }\n write!(s, \"{}\", y);\n s\n}\n--- t.md\nT",
            "T 1ab?",
        ),
        (
            "--- a.rs\nenum E { A, B }\nimpl E { fn name(&self) -> &str { match self { Self::A => \"a\", E::B => \"b\" } } }\nfn value() -> &str { E::B.name() }",
            "b",
        ),
        (
            "--- a.go\npackage a\n//go:embed t.md\nvar t string\nfunc two(a, b string) (string, error) { return b, nil }\nfunc value() string { x, _ := two(\"a\", \"b\"); return fmt.Sprintf(\"%s %s\", t, x) }\n--- t.md\nT",
            "T b",
        ),
        (
            "--- A.java\nclass A { static final String B = \"\"\"\n    b\n      %s\"\"\"; String value() { return \"a \" + B.formatted(\"c\"); } }",
            "a b\n  c",
        ),
        (
            "--- a.py\ndef f(): return g() + f()\ndef g(): return f()\na = b\nb = a\nvalue = 'x' if f() or a else 'x'",
            "x",
        ),
    ];
    check(&cases, text);
}

#[test]
fn lists_keep_the_condition_of_each_item() {
    let cases = [
        (
            "--- a.py\nclass S:\n  on: bool = Field(default=True)\n  off = False\ndef value(s: S):\n  l = ['a']\n  if s.on: l.append('b')\n  if s.off: l += ['c']\n  if os.getenv('X') == '1': l.append('d')\n  if x(): l.append('e')\n  return l",
            "a True, b True, c False, d False, e Unknown",
        ),
        (
            "--- a.ts\nconst DEFAULTS = { web: false }\nconst value = (c) => ['a', ...(c.web ? ['b'] : []), ...(c.x ?? true ? ['c'] : [])]",
            "a True, b False, c True",
        ),
        (
            "--- a.rs\nstruct C { on: bool }\nimpl Default for C { fn default() -> Self { Self { on: false } } }\nfn value(c: &C) -> Vec<A> { let mut l = vec![\"a\"]; if !c.on { return l; } l.push(\"b\"); l }",
            "a True, a False, b False",
        ),
        (
            "--- a.go\npackage a\nfunc value() []string { l := []string{\"a\"}; if os.Getenv(\"X\") != \"\" { l = append(l, \"b\") }; return l }",
            "a True, b False",
        ),
        (
            "--- A.java\nclass A { List<String> value() { var l = new ArrayList<>(List.of(\"a\")); if (System.getenv(\"X\") != null) l.add(\"b\"); return l; } }",
            "a True, b False",
        ),
        (
            "--- a.py\nvalue = json.load(open('l.json'))['l']\n--- l.json\n{\n\t\"l\": [\"a\", \"b\"]\n}",
            "a True, b True",
        ),
        (
            "--- a.py\nvalue = tomllib.load(open('l.toml'))['t']\n--- l.toml\n[t]\nz = 'a'\ny = 'b'",
            "a True, b True",
        ),
    ];
    check(&cases, |index, value| {
        let evaluator = index.evaluator();
        let items = evaluator.items(index.expr(value)).into_iter();
        let items = items.map(|it| format!("{} {:?}", evaluator.text(&it).spelled("?"), it.when));
        items.collect::<Vec<_>>().join(", ")
    });
}

#[test]
fn a_call_is_traced_to_its_library_through_an_alias() {
    let tree = "--- a.py\nfrom sdk import Agent as A\ndef value(text): return A(text)";
    check(&[(tree, "sdk Agent")], |index, value| {
        let (module, name) = index.library(index.expr(value).returns().next().unwrap()).unwrap();
        format!("{module} {name}")
    });
}
