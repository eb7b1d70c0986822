// What the precompiled parts of libstdc++'s lists, maps and sets touch. The layout of their nodes is part of
// its ABI.
#pragma once

#include "memory/layout.hpp"
#include "shims/extents.hpp"

namespace plait::nodes {

struct ListNode {
  ListNode* next;
  ListNode* previous;
};

// A tree's header is one too, whose links lead to the root and to the two ends.
struct TreeNode {
  int colour;
  TreeNode* parent;
  TreeNode* left;
  TreeNode* right;
};

inline ListNode& list(Word address) { return *pointer_to<ListNode>(address); }
inline TreeNode& tree(Word address) { return *pointer_to<TreeNode>(address); }

template <class Node>
Extent link(Node* const& field, bool is_written = true) {
  return {address_of(&field), sizeof(Word), is_written};
}

// The two links that face each other between these nodes.
inline Extents gap(const ListNode& before, const ListNode& next) {
  return {link(before.next), link(next.previous)};
}

inline Extents step_from(const TreeNode& node) { return {link(node.left, false), link(node.right, false)}; }

// Any change to a tree races with any search of it, so it counts as a write of the header's links.
inline Extents change_of(const TreeNode& header, const TreeNode& parent) {
  return {link(header.parent), link(header.left), link(header.right), link(parent.left), link(parent.right)};
}

inline constexpr LibraryFunction kFunctions[] = {
    {" _ZNSt8__detail15_List_node_base7_M_hookEPS0_ ",
     [](const Arguments& a) { return gap(*list(a[1]).previous, list(a[1])); }},
    {" _ZNSt8__detail15_List_node_base9_M_unhookEv ",
     [](const Arguments& a) { return gap(*list(a[0]).previous, *list(a[0]).next); }},
    {" _ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_ ",
     [](const Arguments& a) {
       Extents all{};
       for (std::size_t i = 0; i < 3 && a[0] != a[2]; ++i) {
         all[2 * i] = link(list(a[i]).previous);
         all[(2 * i) + 1] = link(list(a[i]).previous->next);
       }
       return all;
     }},
    {" _ZNSt8__detail15_List_node_base10_M_reverseEv ",
     [](const Arguments& a) { return gap(list(a[0]), list(a[0])); }},
    {" _ZNSt8__detail15_List_node_base4swapERS0_S1_ ",
     [](const Arguments& a) {
       return Extents{written(a[0], sizeof(ListNode)), written(a[1], sizeof(ListNode))};
     }},
    {" _ZSt18_Rb_tree_incrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_incrementPKSt18_Rb_tree_node_base"
     " _ZSt18_Rb_tree_decrementPSt18_Rb_tree_node_base _ZSt18_Rb_tree_decrementPKSt18_Rb_tree_node_base ",
     [](const Arguments& a) { return step_from(tree(a[0])); }},
    {" _ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_ ",
     [](const Arguments& a) { return change_of(tree(a[3]), tree(a[2])); }},
    {" _ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_ ",
     [](const Arguments& a) { return change_of(tree(a[1]), *tree(a[0]).parent); }},
};

}  // namespace plait::nodes
