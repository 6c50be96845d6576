; Places in which a sign of a capability means more: see ../capabilities/README.md.

; yes: fn f() { turn >= limit; }
; no: fn f() { turn == limit; }
((binary_expression operator: ["<" "<=" ">" ">="]) @shape.bound (#set! tokens "< >"))

; yes: fn f() { for turn in 0..limit {} }
; no: fn f() { &turns[..limit]; }
((for_expression value: (range_expression) @shape.bound) (#set! tokens "for"))
