// Standard input and output, the only things that a guest imports.

@external("wasi_snapshot_preview1", "fd_read")
declare function fd_read(fd: u32, buffers: usize, count: usize, read: usize): u32;
@external("wasi_snapshot_preview1", "fd_write")
declare function fd_write(fd: u32, buffers: usize, count: usize, written: usize): u32;

function move(fd: u32, buffer: ArrayBuffer, from: i32): i32 {
  const transfer = memory.data(12); // the buffer's start and length, then the count of bytes moved
  store<usize>(transfer, changetype<usize>(buffer) + from);
  store<i32>(transfer, buffer.byteLength - from, 4);
  const failed = fd == 0 ? fd_read(fd, transfer, 1, transfer + 8) : fd_write(fd, transfer, 1, transfer + 8);
  return failed ? 0 : load<i32>(transfer, 8);
}

export function readRequest(): string {
  let buffer = new ArrayBuffer(16 << 10);
  let length = 0;
  for (let read = move(0, buffer, 0); read > 0; read = move(0, buffer, length)) {
    length += read;
    if (length < buffer.byteLength) continue;
    const larger = new ArrayBuffer(2 * length);
    memory.copy(changetype<usize>(larger), changetype<usize>(buffer), length);
    buffer = larger;
  }
  return String.UTF8.decodeUnsafe(changetype<usize>(buffer), length);
}

export function write(fd: u32, text: string): void {
  const buffer = String.UTF8.encode(text);
  for (let at = 0, written = 1; at < buffer.byteLength && written > 0; at += written) written = move(fd, buffer, at);
}

/** Stands in for the compiler's env.abort import, which a guest may not have. */
@global
function sluiceAbort(message: string | null = null, file: string | null = null, line: u32 = 0, column: u32 = 0): void {
  write(2, `${message ? message : "abort"} at ${file ? file : "?"}:${line}:${column}\n`);
  unreachable();
}
