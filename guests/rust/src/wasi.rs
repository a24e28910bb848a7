//! Standard input and output, imported by hand so that no WASI target need be installed.

use crate::Module;

#[repr(C)]
struct Buffer {
    start: *const u8,
    length: usize,
}

#[link(wasm_import_module = "wasi_snapshot_preview1")]
extern "C" {
    fn fd_read(fd: u32, buffers: *const Buffer, count: usize, read: *mut usize) -> u32;
    fn fd_write(fd: u32, buffers: *const Buffer, count: usize, written: *mut usize) -> u32;
}

pub fn main(module: fn() -> Module, license: &str) {
    std::panic::set_hook(Box::new(|panic| write(2, panic.to_string().as_bytes())));
    write(1, module().serve_licensed(&read_request(), license).as_bytes());
}

fn read_request() -> Vec<u8> {
    let mut request: Vec<u8> = Vec::new();
    loop {
        request.reserve(16 << 10);
        let spare = request.spare_capacity_mut();
        let buffer = Buffer { start: spare.as_mut_ptr().cast(), length: spare.len() };
        let mut read = 0;
        // SAFETY: the host fills at most `length` bytes of the spare capacity, and says how many.
        unsafe {
            if fd_read(0, &buffer, 1, &mut read) != 0 || read == 0 {
                return request;
            }
            request.set_len(request.len() + read);
        }
    }
}

fn write(fd: u32, mut data: &[u8]) {
    while !data.is_empty() {
        let mut written = 0;
        // SAFETY: the host only reads the slice.
        if unsafe { fd_write(fd, &Buffer { start: data.as_ptr(), length: data.len() }, 1, &mut written) } != 0 {
            return;
        }
        data = &data[written..];
    }
}
