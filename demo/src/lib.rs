//! The cottage demo.
#![no_std]
