# Compiles the given targets with Plait's hooks, so that their atomics and plain accesses are visible.
function(plait_instrument)
  foreach(target IN LISTS ARGN)
    get_target_property(aliased ${target} ALIASED_TARGET)
    if(aliased)
      set(target ${aliased})
    endif()
    # Setting the property works whichever form of target_link_libraries the target uses.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES plait::plait)
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES plait::runtime)
  endforeach()
endfunction()
