; yes: use crate::tools::{Shell, Read};
; no: mod tools;
((use_declaration argument: (_) @module) @import.use (#set! tokens "use"))

; yes: mod tools;
; no: mod tools {}
((mod_item name: (_) @name !body) @module.declaration (#set! tokens "mod"))

; yes: #[path = "shell_tests.rs"] mod tests;
; no: #[doc = "shell"] mod tests;
((attribute_item (attribute (identifier) @_name value: (string_literal) @path)) @module.path
  (#eq? @_name "path")
  (#set! tokens "#"))
