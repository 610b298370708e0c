; What front ends for languages with collectors and closures ask of LLVM.
@cell = global i32 0

declare void @exit(i32)

define void @callee() {
  store i32 2, ptr @cell
  ret void
}

define void @nested(ptr %frame) {
  %local = call ptr @llvm.localrecover(ptr @main, ptr %frame, i32 0)
  store i32 0, ptr %local
  ret void
}

define void @__llvm_deoptimize(i32 %status) {
  store i32 4, ptr @cell
  call void @exit(i32 %status)
  unreachable
}

define swiftcc ptr @unused_error_slot() {
  %slot = alloca swifterror ptr
  store ptr null, ptr %slot
  %error = load ptr, ptr %slot
  ret ptr %error
}

define <2 x i8> @gather_from_heap(<2 x ptr addrspace(1)> %from, <2 x i1> %mask) {
  %lanes = call <2 x i8> @llvm.masked.gather.v2i8.v2p1(
    <2 x ptr addrspace(1)> %from, i32 1, <2 x i1> %mask, <2 x i8> poison)
  ret <2 x i8> %lanes
}

define i32 @main() gc "statepoint-example" {
  %local = alloca i32
  store i32 1, ptr %local
  call void (...) @llvm.localescape(ptr %local)
  call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(
    i64 0, i32 0, ptr elementtype(void ()) @callee, i32 0, i32 0, i32 0, i32 0)
  store i32 3, ptr @cell
  %frame = call ptr @llvm.localaddress()
  call void @nested(ptr %frame)
  %status = load i32, ptr %local
  %result = call i32 (...) @llvm.experimental.deoptimize.i32(i32 %status) ["deopt"()]
  ret i32 %result
}

declare ptr @llvm.localrecover(ptr, ptr, i32)
declare ptr @llvm.localaddress()
declare void @llvm.localescape(...)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare i32 @llvm.experimental.deoptimize.i32(...)
declare <2 x i8> @llvm.masked.gather.v2i8.v2p1(<2 x ptr addrspace(1)>, i32, <2 x i1>, <2 x i8>)
