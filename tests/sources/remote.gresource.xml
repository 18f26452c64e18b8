<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/remote">
    <file alias="top.txt">remote.txt</file>
    <file alias="a b/inner/deep.txt">remote.txt</file>
  </gresource>
</gresources>
