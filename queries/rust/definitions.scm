; yes: fn run() {}
; no: struct Run;
((function_item) @definition.function (#set! tokens "fn"))

; yes: macro_rules! emit { () => {} }
; no: emit!();
((macro_definition) @definition.function (#set! tokens "macro_rules"))

; yes: enum Event { Done }
; no: fn event() {}
([(struct_item) (enum_item) (union_item) (type_item) (trait_item)] @definition.type
  (#set! tokens "struct enum union type trait"))

; yes: impl Tool for Shell {}
; no: struct Shell;
((impl_item type: (_) @name) @definition.container (#set! tokens "impl"))

; yes: mod inner {}
; no: mod inner;
((mod_item body: (_)) @definition.container (#set! tokens "mod"))

; yes: const LIMIT: u8 = 1;
; no: fn f() { let limit = 1; }
([(const_item) (static_item)] @definition.constant (#set! tokens "const static"))

; yes: table! { a }
; no: fn f() { table! { a } }
((source_file [(macro_invocation) (expression_statement)] @definition.statement) (#set! tokens))

; Attributes belong to the item below them.
; yes: #[derive(Debug)] struct A;
; no: #![allow(unused)]
((attribute_item) @prefix.attribute (#set! tokens "#"))

; yes: #[cfg(test)] mod tests {}
; yes: #[cfg(all(unix, test))] fn probe() {}
; yes: #[cfg(any(test, feature = "test-support"))] fn probe() {}
; yes: #[tokio::test(flavor = "current_thread")] async fn works() {}
; no: #[cfg(not(test))] fn real() {}
; no: #[cfg(any(windows, test))] fn real() {}
; no: #[cfg_attr(test, derive(Debug))] struct A;
((attribute_item) @test.attribute
  (#match? @test.attribute "^#\\[(([a-z_]+::)*(rs)?test[\\](]|cfg\\((test\\)|all\\(([^()]*, *)?test[,)]|(any\\(test, *)?feature = \"test))")
  (#set! tokens "#"))

; yes: #![cfg(test)]
; no: #![cfg(unix)]
((source_file (inner_attribute_item) @test.file)
  (#match? @test.file "^#!\\[cfg\\((all\\()?test[,)]")
  (#set! tokens "#"))
