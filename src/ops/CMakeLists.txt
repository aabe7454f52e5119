numcore_add_part(ops
  apply.cpp contraction.cpp create.cpp diagonals.cpp einsum.cpp elementwise.cpp in_place.cpp join.cpp map.cpp matmul.cpp
  pad.cpp random.cpp reduce.cpp subscript.cpp transfer.cpp views.cpp)
