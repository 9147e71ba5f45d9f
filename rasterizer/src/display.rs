//! Bands as embedded-graphics targets, and frames sent to any such target.
