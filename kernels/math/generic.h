// The functions that read the same for every type `number`, given its sum, product, equality and tests.
// It consumes that macro.

FUNCTION number nc_identity(number x) { return x; }
FUNCTION number nc_square(number x) { return nc_multiply(x, x); }
FUNCTION number nc_progression(number a, number b, number c) { return nc_add(nc_multiply(a, b), c); }
FUNCTION bool nc_not_equal(number a, number b) { return !nc_equal(a, b); }

FUNCTION bool nc_logical_not(number x) { return !is_nonzero(x); }
FUNCTION bool nc_logical_and(number a, number b) { return is_nonzero(a) && is_nonzero(b); }
FUNCTION bool nc_logical_or(number a, number b) { return is_nonzero(a) || is_nonzero(b); }
FUNCTION bool nc_logical_xor(number a, number b) { return is_nonzero(a) != is_nonzero(b); }
FUNCTION number nc_where(number condition, number a, number b) { return is_nonzero(condition) ? a : b; }

#undef number
