; IR as another front end might write it: no attributes, no debug information,
; and a store of a whole aggregate. main makes one store and one load.
@pair = internal global { i32, i32 } zeroinitializer

define i32 @main() {
start:
  store volatile { i32, i32 } { i32 7, i32 0 }, ptr @pair
  %second = load volatile i32, ptr getelementptr (i32, ptr @pair, i64 1)
  ret i32 %second
}
