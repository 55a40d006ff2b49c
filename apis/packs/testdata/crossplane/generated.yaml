kind: Function
pinned: {package: "example.org/shop/function:v1"}
