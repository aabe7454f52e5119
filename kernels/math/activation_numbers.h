// The numbers of nn::Activation, where 0 is none.

CONSTANT i32 relu_activation = 1;
CONSTANT i32 gelu_activation = 2;
CONSTANT i32 gelu_tanh_activation = 3;
CONSTANT i32 silu_activation = 4;
CONSTANT i32 sigmoid_activation = 5;
CONSTANT i32 tanh_activation = 6;
CONSTANT i32 last_activation = tanh_activation;
