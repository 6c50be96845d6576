; Shapes of code. The fitted weights say what each one counts for.

; yes: fn f() { loop {} }
; no: fn f() { for a in b {} }
((loop_expression) @signal.endless_cycle (#set! tokens "loop"))

; yes: fn f() { while busy {} }
; no: fn f() { if busy {} }
((while_expression) @signal.cycle (#set! tokens "while"))

; yes: async fn f() {}
; no: fn f() {}
((function_modifiers "async" @signal.asynchronous) (#set! tokens "async"))

; yes: enum Event { Done }
; no: struct Event;
((enum_item) @signal.variants (#set! tokens "enum"))
