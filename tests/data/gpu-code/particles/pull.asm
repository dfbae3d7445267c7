//.kernel _ZTSZ4pullRN4sycl3_V15queueENS0_8nd_rangeILi1EEEPKfPKiiPfEUlNS0_7nd_itemILi1EEEE_
//.platform PVCXT
//.thread_config numGRF=128, numAcc=4, numSWSB=16
//.options_string "-emitCrossThreadOffR0Reloc -hashmovs 2052044811 1100079070 -hashmovs1 0 2 "
//.full_options "-emitLocation -autoGRFSelection -wideMulMadOpsEn -enableCoalesceScalarMoves -supportLSCImmScale 0 -hasRNEandDenorm -noStitchExternFunc -emitCrossThreadOffR0Reloc -preserver0 -abortOnSpill 4 -enableBCR -enableBundleCR 3 -freqBasedSpillCost 8 -freqBasedSpillCostFunc 1 -boundsChecking -presched-ctrl 6 -presched-rp 100 -nodpsendreorder -SBIDDepLoc -PVCSendWARWA -output -binary -dumpcommonisa -dumpcombinedcisa -dumpvisa -printHexFloatInAsm -noverifyCISA -enableHalfLSC -partialInt64 -noSendSrcDstOverlap -activeThreadsOnlyBarrier -generateDebugInfo -hashmovs 2052044811 1100079070 -hashmovs1 0 2 -GRFBumpUpNumber 2 "
//.instCount 68
//.RA type	LOCAL_ROUND_ROBIN_BC_RA
//.git-hash 

//.declare BuiltInR0 (0)  rf=r size=64 type=ud align=32 words (r0.0) IsBuiltin
//.declare  (1)  rf=r size=64 type=ud alias=BuiltInR0+0 align=32 words (r0.0) IsBuiltin
//.declare BuiltinA0 (2)  rf=a size=4 type=ud align=1 words (a0.0) IsBuiltin
//.declare BuiltinA0Dot2 (3)  rf=a size=4 type=ud align=1 words (a0.2) IsBuiltin
//.declare BuiltinSR0Dot1 (5)  rf=r size=4 type=ud align=2 words IsBuiltin
//.declare %null (10)  rf=r size=4 type=ud align=2 words
//.declare %local_id_x (13)  rf=r size=4 type=ud align=2 words (r1.4)
//.declare %local_id_y (14)  rf=r size=4 type=ud align=2 words (r1.5)
//.declare %local_size_x (15)  rf=r size=4 type=ud align=2 words (r1.0)
//.declare %local_size_y (16)  rf=r size=4 type=ud align=2 words (r1.1)
//.declare %group_id_x (17)  rf=r size=4 type=ud align=2 words (r0.1)
//.declare %group_id_y (18)  rf=r size=4 type=ud align=2 words (r0.6)
//.declare %group_id_z (19)  rf=r size=4 type=ud align=2 words (r0.7)
//.declare %group_count_x (20)  rf=r size=4 type=ud align=2 words (r1.2)
//.declare %group_count_y (21)  rf=r size=4 type=ud align=2 words (r1.3)
//.declare %tsc (22)  rf=r size=20 type=ud align=2 words
//.declare %arg (23)  rf=r size=0 type=ud align=32 words (r26.0)
//.declare %retval (24)  rf=r size=0 type=ud align=32 words (r26.0) Output
//.declare %sp (25)  rf=r size=8 type=uq align=4 words (r127.3)
//.declare %fp (26)  rf=r size=8 type=uq align=4 words (r127.2)
//.declare %sr0 (27)  rf=r size=16 type=ud align=2 words
//.declare %cr0 (28)  rf=r size=12 type=ud align=2 words
//.declare %ce0 (29)  rf=r size=4 type=ud align=2 words
//.declare %dbg0 (30)  rf=r size=8 type=ud align=2 words
//.declare implBufPtr (32)  rf=r size=8 type=uq align=4 words (r126.0)
//.declare localIdBufPtr (33)  rf=r size=8 type=uq align=4 words (r126.3)
//.declare %msg0 (34)  rf=r size=12 type=ud align=2 words
//.declare %scratchloc (35)  rf=r size=8 type=uq align=4 words (s0.7)
//.declare V0033 (43)  rf=r size=64 type=d alias=+0 align=32 words (r0.0)
//.declare V0034 (44)  rf=r size=4 type=d align=2 words (r4.12)
//.declare V0035 (45)  rf=r size=8 type=uq align=4 words (r4.3)
//.declare V0036 (46)  rf=r size=8 type=uq align=4 words (r4.4)
//.declare V0037 (47)  rf=r size=8 type=uq align=4 words (r4.5)
//.declare V0039 (49)  rf=r size=32 type=d alias=+0 align=32 words (r0.0)
//.declare V0040 (50)  rf=r size=12 type=d align=2 words (r4.0)
//.declare V0041 (51)  rf=r size=12 type=d align=2 words (r4.13)
//.declare V0042 (52)  rf=r size=12 type=d align=2 words (r4.3)
//.declare V0043 (53)  rf=r size=64 type=w align=32 words (r1.0)
//.declare V0044 (54)  rf=r size=64 type=w align=32 words (r2.0)
//.declare V0045 (55)  rf=r size=64 type=w align=32 words (r3.0)
//.declare V0049 (59)  rf=r size=4 type=d align=32 words (r2.0)
//.declare V0051 (61)  rf=r size=64 type=uw alias=V0043+0 align=32 words (r1.0)
//.declare V0052 (62)  rf=r size=128 type=d align=32 words (r5.0)
//.declare V0054 (64)  rf=r size=128 type=ud alias=V0052+0 align=32 words (r5.0)
//.declare P01 (66)  rf=f32  size=4 type=uw align=2 words (f0.0)
//.declare V0056 (67)  rf=r size=128 type=f align=32 words (r7.0)
//.declare V0057 (68)  rf=r size=8 type=q alias=V0036+0 align=4 words (r4.4)
//.declare V0059 (70)  rf=r size=8 type=q alias=V0035+0 align=4 words (r4.3)
//.declare V0060 (71)  rf=r size=4 type=d align=2 words (r2.1)
//.declare V0064 (75)  rf=r size=12 type=ud alias=V0041+0 align=2 words (r4.13)
//.declare V0065 (76)  rf=r size=4 type=ud alias=V0060+0 align=2 words (r2.1)
//.declare V0066 (77)  rf=r size=4 type=d align=32 words (r3.0)
//.declare V0070 (81)  rf=r size=8 type=q align=32 words (r9.0)
//.declare V0071 (82)  rf=r size=8 type=d alias=V0070+0 align=4 words (r9.0)
//.declare V0072 (83)  rf=r size=8 type=q align=4 words (r2.1)
//.declare V0073 (84)  rf=r size=256 type=q align=32 words (r10.0)
//.declare V0074 (85)  rf=r size=256 type=uq alias=V0073+0 align=32 words (r10.0)
//.declare V0075 (86)  rf=r size=128 type=d align=32 words (r14.0)
//.declare V0078 (89)  rf=r size=256 type=q align=32 words (r16.0)
//.declare V0079 (90)  rf=r size=256 type=uq alias=V0078+0 align=32 words (r16.0)
//.declare V0080 (91)  rf=r size=128 type=f align=32 words (r20.0)
//.declare P02 (92)  rf=f32  size=4 type=uw align=2 words (f1.0)
//.declare V0081 (93)  rf=r size=8 type=q alias=V0037+0 align=4 words (r4.5)
//.declare V0082 (94)  rf=r size=256 type=q align=32 words (r22.0)
//.declare V0083 (95)  rf=r size=256 type=uq alias=V0082+0 align=32 words (r22.0)
//.declare  (96)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare  (97)  rf=r size=128 type=ud align=32 words (r26.0)
//.declare  (98)  rf=r size=128 type=ud align=32 words (r28.0)
//.declare  (99)  rf=r size=128 type=ud align=32 words (r30.0)
//.declare  (100)  rf=r size=128 type=ud align=32 words (r32.0)
//.declare  (103)  rf=r size=128 type=q align=32 words (r34.0)
//.declare  (104)  rf=r size=128 type=q align=32 words (r36.0)
//.declare  (105)  rf=r size=128 type=q align=32 words (r38.0)
//.declare  (106)  rf=r size=128 type=q align=32 words (r40.0)
//.declare  (109)  rf=r size=128 type=q align=32 words (r42.0)
//.declare  (110)  rf=r size=128 type=q align=32 words (r44.0)
//.declare r0 (111)  rf=r size=64 type=ud align=32 words (r0.0)
//.declare rtmp (112)  rf=r size=64 type=ud align=32 words (r127.0)
//.declare  (113)  rf=r size=128 type=ud align=32 words (r1.0)
//.declare  (114)  rf=r size=4 type=ud align=2 words (r126.0)
//.declare  (115)  rf=r size=64 type=ud align=32 words (r3.0)
//.declare  (116)  rf=r size=64 type=ud align=32 words (r4.0)
//.declare  (117)  rf=r size=4 type=ud align=2 words (r127.0)
//.declare  (118)  rf=r size=4 type=ud align=2 words (r126.0)
//.declare  (119)  rf=r size=4 type=ud align=2 words (r127.0)

// .inputs
// +----------+----------+--------+----------+------------------+
// | id       | type     |  bytes | at       | from             |
// +----------+----------+--------+----------+------------------+
// | V0043    | :w x 32  |   0x40 | r1       | pti[tid]+0x0     |
// | V0044    | :w x 32  |   0x40 | r2       | pti[tid]+0x40    |
// | V0045    | :w x 32  |   0x40 | r3       | pti[tid]+0x80    |
// | V0040    | :d x 3   |    0xC | r4       | cti+0x0          |
// | V0042    | :d x 3   |    0xC | r4+0xC   | cti+0xC          |
// | V0035    | :uq      |    0x8 | r4+0x18  | cti+0x18         |
// | V0036    | :uq      |    0x8 | r4+0x20  | cti+0x20         |
// | V0037    | :uq      |    0x8 | r4+0x28  | cti+0x28         |
// | V0034    | :d       |    0x4 | r4+0x30  | cti+0x30         |
// | V0041    | :d x 3   |    0xC | r4+0x34  | cti+0x34         |
// +----------+----------+--------+----------+------------------+


// B000: Preds:{},  Succs:{B001}
per_thread_prolog:
(W)     mov (16|M0)              r127.0<1>:ud  0x0:ud                                                //  ALU pipe: int; 
(W)     and (1|M0)               r127.2<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     and (1|M0)               r127.0<1>:uw  r0.4<0;1,0>:uw    0xFF:uw                             //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x40:ud              {I@2}          //  ALU pipe: int; 
(W)     add (1|M0)               r127.2<1>:ud  r127.2<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     mad (1|M0)               r127.0<1>:ud  r127.2<0;0>:ud    r127.0<0;0>:uw    0xC0:uw              {I@1} //  ALU pipe: int; 

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/detail/kernel_launch_helper.hpp

// Line 119
(W)     load.ugm.d32x32t.a32.ca.ca (1|M0)  r1:2 bti[255][r127:1]   {A@1,$0} // ex_desc:0xFF000000; desc:0x6228E500 // 
(W)     add (1|M0)               r126.0<1>:ud  r127.0<0;1,0>:ud  0x80:uw                             //  ALU pipe: int; 
(W)     load.ugm.d32x16t.a32.ca.ca (1|M0)  r3:1 bti[255][r126:1]   {A@1,$1} // ex_desc:0xFF000000; desc:0x6218D500 // 
(W)     mov (1|M0)               null<1>:ud    0x30433:ud                              {$1.src}      // 
(W)     mov (1|M0)               null<1>:ud    r127.0<0;1,0>:ud                                      // 
(W)     mov (1|M0)               null<1>:ud    r126.0<0;1,0>:ud                                      // 
        sync.nop                             null                             {I@1}                  // 
        sync.allrd                           ($0)                                                    // 
        nop                                                                                          // 
        nop                                                                                          // 
// B001: Preds:{B000},  Succs:{B002}
// cross_thread_prolog:
(W)     and (1|M0)               r127.0<1>:ud  r0.0<0;1,0>:ud    0xFFFFFFC0:ud                       //  ALU pipe: int; 
(W)     add (1|M0)               r127.0<1>:ud  r127.0<0;1,0>:ud  0x0:ud              {I@1}           //  R_SYM_ADDR_32: __INTEL_PATCH_CROSS_THREAD_OFFSET_OFF_R0; ALU pipe: int; 
(W)     load.ugm.d32x16t.a32.ca.ca (1|M0)  r4:1 bti[255][r127:1]   {I@1,$2} // ex_desc:0xFF000000; desc:0x6218D500 // 
(W)     mov (1|M0)               null<1>:ud    0x30433:ud                              {$2.src}      // 
(W)     mov (1|M0)               null<1>:ud    r127.0<0;1,0>:ud                 {Compacted}          // 
        sync.nop                             null                             {Compacted,I@1}        // 
// B002: Preds:{B001},  Succs:{B003, B004}
// _main:
(W)     or (1|M0)                cr0.0<1>:ud   cr0.0<0;1,0>:ud   0x4C0:uw              {Compacted,A@1} // $1

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/__spirv/spirv_vars.hpp

// Line 96
(W)     mul (1|M0)               acc0.0<1>:d   r4.3<0;1,0>:d     r0.2<0;1,0>:uw   {Compacted,A@1,$2.dst} //  ALU pipe: int; $4
(W)     macl (1|M0)              r2.0<1>:d     r4.3<0;1,0>:d     r0.1<0;1,0>:d    {Compacted,$0.dst} //  ALU pipe: int; $6

// File: /src/particles.cpp

// Line 23
(W)     cmp (32|M0)   (gt)f0.0   null<1>:d     r4.12<0;1,0>:d    0:w                                 //  ALU pipe: int; $13

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/__spirv/spirv_vars.hpp

// Line 96
        add3 (32|M0)             r5.0<1>:d     r2.0<0;0>:d       r1.0<1;0>:uw      r4.0<0>:d        {I@2} //  ALU pipe: int; $6

// File: /src/particles.cpp

// Line 23
        mov (16|M0)              r26.0<2>:ud   r5.0<1;1,0>:ud                   {Compacted,I@1}      //  ALU pipe: int; $12
        mov (16|M16)             r28.0<2>:ud   r6.0<1;1,0>:ud                   {Compacted}          //  ALU pipe: int; $12
        shl (16|M0)              r34.0<1>:q    r26.0<2;1,0>:ud   2:w               {Compacted,I@2}   //  ALU pipe: int; $12
        shl (16|M16)             r36.0<1>:q    r28.0<2;1,0>:ud   2:w               {Compacted,I@2}   //  ALU pipe: int; $12
(W&f0.0) jmpi                                _0_007                                                  //  ALU pipe: int; $14
// B003: Preds:{B002},  Succs:{B006}
_0_008:
        mov (32|M0)              r7.0<1>:ud    0x0:ud                              {Compacted}       //  ALU pipe: int; $16
(W)     jmpi                                 _0_009                                                  // $17
// B004: Preds:{B002},  Succs:{B005}
_0_007:
        mov (32|M0)              r7.0<1>:ud    0x0:ud                              {Compacted}       //  ALU pipe: int; $21
        add (16|M0)              r38.0<1>:q    r34.0<1;1,0>:q    r4.4<0;1,0>:q    {Compacted,I@6}    //  ALU pipe: int; $19
        add (16|M16)             r40.0<1>:q    r36.0<1;1,0>:q    r4.4<0;1,0>:q    {Compacted,I@6}    //  ALU pipe: int; $19
(W)     mov (1|M0)               r2.1<1>:d     0:w                               {Compacted}         //  ALU pipe: int; $20
// B005: Preds:{B005, B004},  Succs:{B006, B005}
_0_010:

// Line 24
(W)     mul (1|M0)               acc0.0<1>:ud  r4.13<0;1,0>:ud   r2.2<0;1,0>:uw   {I@1}              //  ALU pipe: int; $24
(W)     macl (1|M0)              r9.0<1>:ud    r4.13<0;1,0>:ud   r2.1<0;1,0>:ud                      //  ALU pipe: int; $25
(W)     mul (1|M0)               acc0.0<1>:ud  r4.13<0;1,0>:ud   r2.2<0;1,0>:uw                      //  ALU pipe: int; $25
(W)     mach (1|M0)              r3.0<1>:d     r4.13<0;1,0>:ud   r2.1<0;1,0>:ud   {$1.dst}           //  ALU pipe: int; 

// Line 23
(W)     add (1|M0)               r2.1<1>:d     r2.1<0;1,0>:d     1:w                                 //  ALU pipe: int; $44

// Line 24
(W)     mov (1|M0)               r9.1<1>:d     r3.0<0;1,0>:d                    {Compacted,I@2}      //  ALU pipe: int; $30

// Line 23
(W)     cmp (32|M0)   (lt)f1.0   null<1>:d     r2.1<0;1,0>:d     r4.12<0;1,0>:d   {I@2}              //  ALU pipe: int; $45

// Line 24
(W)     shl (1|M0)               r2.1<1>:q     r9.0<0;1,0>:q     2:w               {Compacted,I@2}   //  ALU pipe: int; $35
        add (16|M0)              r10.0<1>:q    r38.0<1;1,0>:q    r2.1<0;1,0>:q    {Compacted,I@1}    //  ALU pipe: int; $36
        add (16|M16)             r12.0<1>:q    r40.0<1;1,0>:q    r2.1<0;1,0>:q    {Compacted}        //  ALU pipe: int; $36
        load.ugm.d32.a64 (32|M0)  r14:2         [r10:4]            {A@1,$3} // ex_desc:0x0; desc:0x8200580 // $37
        mov (16|M0)              r30.0<2>:ud   r14.0<1;1,0>:ud                  {Compacted,$3.dst}   //  ALU pipe: int; $39
        mov (16|M16)             r32.0<2>:ud   r15.0<1;1,0>:ud                  {Compacted}          //  ALU pipe: int; $39
        shl (16|M0)              r42.0<1>:q    r30.0<2;1,0>:d    2:w               {Compacted,I@2}   //  ALU pipe: int; $39
        shl (16|M16)             r44.0<1>:q    r32.0<2;1,0>:d    2:w               {Compacted,I@2}   //  ALU pipe: int; $39
        add (16|M0)              r16.0<1>:q    r42.0<1;1,0>:q    r4.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $40
        add (16|M16)             r18.0<1>:q    r44.0<1;1,0>:q    r4.3<0;1,0>:q    {Compacted,I@2}    //  ALU pipe: int; $40
        load.ugm.d32.a64 (32|M0)  r20:2         [r16:4]            {A@1,$4} // ex_desc:0x0; desc:0x8200580 // $41
        add (32|M0)              r7.0<1>:f     r7.0<1;1,0>:f     r20.0<1;1,0>:f   {Compacted,$4.dst} //  ALU pipe: float; $42

// Line 23
(W&f1.0) jmpi                                _0_010                                                  //  ALU pipe: int; $46
// B006: Preds:{B005, B003},  Succs:{}
_0_009:

// Line 25
        add (16|M0)              r22.0<1>:q    r34.0<1;1,0>:q    r4.5<0;1,0>:q    {Compacted}        //  ALU pipe: int; $49
        add (16|M16)             r24.0<1>:q    r36.0<1;1,0>:q    r4.5<0;1,0>:q    {Compacted}        //  ALU pipe: int; $49
        store.ugm.d32.a64 (32|M0)  [r22:4]      r7:2               {A@1,$5} // ex_desc:0x0; desc:0x8000584 // $50

// File: /opt/intel/dpc/bin/compiler/../../include/sycl/detail/kernel_launch_helper.hpp

// Line 119
(W)     mov (16|M0)              r127.0<1>:ud  r0.0<1;1,0>:ud                   {Compacted}          //  ALU pipe: int; $53
(W)     send.gtwy (1|M0)         null     r127    null:0  0x0            0x02000010           {EOT,I@1,$6} // wr:1+0, rd:0; end of thread // $53
L784:
        nop                                                                                          // $53
(W)     mov (16|M0)              null<1>:ud    0x7A4FB80B:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x4191DFDE:ud                                         // 
(W)     mov (16|M0)              null<1>:ud    0x0:ud                                                // 
(W)     mov (16|M0)              null<1>:ud    0x2:ud                                                // 


//.BankConflicts: 0
//.ByteRMWs: 0
//


//.numALUInst: 56
//.accSubDef: 0
//.accSubUse: 0
//.accSubCandidateDef: 0
//.accSubCandidateUse: 0
//
//
//.singlePipeAtOneDistNum: 8
//.allAtOneDistNum: 7
//.syncInstCount: 0
//.tokenReuseCount: 0
//.AfterWriteTokenDepCount: 5
//.AfterReadTokenDepCount: 0
