cmake_minimum_required(VERSION 3.20)
project(FencelineExample LANGUAGES NONE)

include(Fenceline.cmake)

fenceline_add_shaders(shaders SOURCES shaders/reduce.comp shaders/reverse.wgsl OPTIONS -DTILE_SIZE=64)
