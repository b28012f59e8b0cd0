//! Reads a digit with the model that build.rs compiled.
use std::{mem::MaybeUninit, os::raw::c_int};

include!(concat!(env!("OUT_DIR"), "/sizes.rs"));

extern "C" {
    fn digits_init(arena: *mut Arena) -> c_int;
    fn digits_run(arena: *mut Arena, image: *const f32, probabilities: *mut f32) -> c_int;
}

fn main() {
    // A stroke down the middle of 8 by 8 pixels, which run from 0, for paper, to 16.
    let image: [f32; PIXELS] = std::array::from_fn(|i| [0., 0., 0., 16., 16., 0., 0., 0.][i % 8]);
    let mut probabilities = [0.0; CLASSES];
    let mut arena = MaybeUninit::<Arena>::uninit();

    // SAFETY: each buffer has the size and the alignment that the header gives.
    unsafe {
        assert_eq!(digits_init(arena.as_mut_ptr()), 0);
        assert_eq!(
            digits_run(
                arena.as_mut_ptr(),
                image.as_ptr(),
                probabilities.as_mut_ptr()
            ),
            0
        );
    }

    let best = (0..CLASSES)
        .max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b]))
        .unwrap();
    println!(
        "The model reads {best}, with probability {:.3}.",
        probabilities[best]
    );
}
